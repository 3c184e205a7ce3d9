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

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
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
	note := filepath.Join(os.TempDir(), fmt.Sprintf("walle-%d-%s.alerted", os.Getuid(), job.Digest(n.ledger.Store.Dir())))
	if info, err := os.Lstat(note); len(n.Channels) == 0 || err == nil && ours(info) && now.Sub(info.ModTime()).Abs() < storeAlertEvery {
		return nil
	}
	errs := n.Broadcast(ctx, event.Notice{
		ID: fmt.Sprintf("%s.%s-%d", event.Self, event.StoreFailed, now.Truncate(storeAlertEvery).Unix()), Type: event.StoreFailed, At: now,
		Message: "walle cannot record its work, so jobs may not be running: " + cause.Error(), Next: "walle doctor",
	})
	for _, err := range errs {
		if err == nil { // somebody has heard
			_ = os.Remove(note)
			if f, err := os.OpenFile(note, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
				f.Close()
				_ = os.Chtimes(note, now, now)
			}
			break
		}
	}
	return errors.Join(errs...)
}

// ours guards against another user, who shares the temp folder, hushing the alert.
func ours(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}
