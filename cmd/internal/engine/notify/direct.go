package notify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
)

// storeAlertEvery keeps a store that fails at every tick from causing a storm.
const storeAlertEvery = time.Hour

// Broadcast sends one notice on every channel at once, past the outbox, and
// returns each channel's error, in the order of Channels.
func (n *Notifier) Broadcast(ctx context.Context, notice event.Notice) []error {
	errs := make([]error, len(n.Channels))
	var senders sync.WaitGroup
	for i, name := range n.Channels {
		senders.Go(func() { errs[i] = n.Send(ctx, name, []event.Notice{notice}) })
	}
	senders.Wait()
	return errs
}

// StoreFailed tells the channels directly that state cannot be recorded, since
// the outbox is part of that state. For the same reason, the note that it has
// told them is in the temp folder.
func (n *Notifier) StoreFailed(ctx context.Context, cause error) error {
	now := n.ledger.Clock.Now()
	note := notePath(n.ledger, "alerted")
	if info, err := os.Lstat(note); len(n.Channels) == 0 || err == nil && ours(info) && now.Sub(info.ModTime()).Abs() < storeAlertEvery {
		return nil
	}
	id := fmt.Sprintf("%s.%s-%d", event.Self, event.StoreFailed, now.Truncate(storeAlertEvery).Unix())
	if n.ledger.Fleet != nil { // or a receiver that drops duplicates would hear of one host
		id = job.Instance(id, n.ledger.Here)
	}
	notice := event.Notice{ID: id, Type: event.StoreFailed, At: now, Message: cause.Error()}
	if _, hint := words.SplitHint(cause); hint == "" {
		notice.Message, notice.Next = "walle cannot record its work, so jobs may not be running: "+notice.Message, "walle doctor"
	}
	errs := n.Broadcast(ctx, notice)
	for _, err := range errs {
		if err == nil { // somebody has heard
			leave(note, "")
			_ = os.Chtimes(note, now, now)
			break
		}
	}
	return errors.Join(errs...)
}

// LeaveTrouble keeps what a tick that nobody watches could not record, for TakeTrouble.
func LeaveTrouble(l *ledger.Ledger, trouble error) {
	if trouble != nil {
		leave(notePath(l, "trouble"), trouble.Error())
	}
}

// TakeTrouble returns, once, what LeaveTrouble kept.
func TakeTrouble(l *ledger.Ledger) error {
	note := notePath(l, "trouble")
	if info, err := os.Lstat(note); err != nil || !ours(info) {
		return nil //nolint:nilerr // there is no note
	}
	text, _ := os.ReadFile(note) // it is empty if the temp folder was full too
	_ = os.Remove(note)
	return fmt.Errorf("at an earlier tick: %s", text)
}

func notePath(l *ledger.Ledger, kind string) string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("walle-%d-%s.%s", os.Getuid(), job.Digest(l.Store.Dir()), kind))
}

// leave writes a note as best it can, and never through somebody else's link.
func leave(path, text string) {
	_ = os.Remove(path)
	if f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_, _ = f.WriteString(text)
		f.Close()
	}
}

// ours guards against another user, who shares the temp folder, hushing the alert.
func ours(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}
