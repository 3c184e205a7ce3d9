package warden

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/words"
)

// The trail is a file of JSON lines and not a record, since an agent waits on every
// entry: it takes one append, with no lock and no fsync.
const (
	maxTrail = 4 << 20 // bytes, at which the file takes the place of the one before it
	maxField = 2000    // characters
	older    = ".1"
)

// An Entry is one decision in the audit trail, with its secrets masked.
type Entry struct {
	At       time.Time `json:"at"`
	Source   string    `json:"source"`
	Provider string    `json:"provider,omitempty"`
	Job      string    `json:"job,omitempty"`
	Run      string    `json:"run,omitempty"`
	Session  string    `json:"session,omitempty"`
	Tool     string    `json:"tool"`
	Input    string    `json:"input"`
	Dir      string    `json:"dir,omitempty"`
	gate.Decision
	Answered string `json:"answered,omitempty"` // identifies the question, if the verifier answered it
}

// Record adds a decision that was made elsewhere to the audit trail.
func (w *Warden) Record(q Question, d gate.Decision) { w.audit(q, w.maskReason(q, d), "") }

func (w *Warden) audit(q Question, d gate.Decision, answered string) {
	hide := w.masker(q.Call.Input)
	fit := func(text string) string { return words.Cut(hide(text), maxField) }
	d.Rule, d.Reason = fit(d.Rule), fit(d.Reason)
	line, _ := json.Marshal(Entry{ // an Entry always encodes
		At: w.ledger.Clock.Now().UTC(), Source: q.Source, Provider: q.Provider, Job: q.Job, Run: q.Run, Session: fit(q.Session),
		Tool: fit(q.Call.Tool), Input: fit(q.Call.Input), Dir: fit(q.Call.Dir), Decision: d, Answered: answered,
	})
	// The newline comes first, so that a line which a full disk cut short spoils no other.
	if err := appendTo(w.ledger.AuditPath(), append([]byte("\n"), line...)); err != nil {
		w.warn(fmt.Errorf("the decision is not in the audit trail: %w", err))
	}
}

func appendTo(path string, line []byte) error {
	open := func() (*os.File, error) { return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600) }
	f, err := open()
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			f, err = open()
		}
	}
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.Write(line); err != nil {
		return err
	}
	info, err := f.Stat()
	if err != nil || info.Size() < maxTrail {
		return err
	}
	return rotate(f, info)
}

// rotate moves a full file aside, unless another writer is doing so or has done.
func rotate(f *os.File, full fs.FileInfo) error {
	if syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return nil //nolint:nilerr // the holder rotates it
	}
	if now, _ := os.Stat(f.Name()); !os.SameFile(now, full) {
		return nil
	}
	return os.Rename(f.Name(), f.Name()+older)
}

// Trail returns the latest entries that match, newest first, and at most limit of them.
func Trail(l *ledger.Ledger, limit int, match func(Entry) bool) (entries []Entry, err error) {
	for _, path := range []string{l.AuditPath(), l.AuditPath() + older} {
		if len(entries) >= limit {
			break
		}
		found, readErr := latest(path, 2*maxTrail, limit-len(entries), match)
		entries, err = append(entries, found...), errors.Join(err, readErr)
	}
	return entries, err
}

// latest is Trail for the last bytes of one file. It skips what is not a whole entry.
func latest(path string, size int64, limit int, match func(Entry) bool) (entries []Entry, err error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	_, _ = f.Seek(-size, io.SeekEnd) // a shorter file is read whole
	text, err := io.ReadAll(f)
	for _, line := range slices.Backward(bytes.Split(text, []byte("\n"))) {
		var e Entry
		if json.Unmarshal(line, &e) == nil && e.Decision.Decision != "" && match(e) {
			if entries = append(entries, e); len(entries) == limit {
				break
			}
		}
	}
	return entries, err
}
