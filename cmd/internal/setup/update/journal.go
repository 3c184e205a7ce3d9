package update

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/state"
)

// journalKey names both the record and the lease of its writer.
const journalKey = "update-journal"

// ErrBusy means that another update is under way.
var ErrBusy = errors.New("another update is under way\n  hint: wait for it to end")

// An Outcome is how far an update has got.
type Outcome string

// The outcomes.
const (
	Pending    Outcome = "pending" // either binary may be in place
	Installed  Outcome = "installed"
	RolledBack Outcome = "rolled_back" // it was in place, and failed there
	Failed     Outcome = "failed"      // it did not take effect
)

// A Journal is the record of the last update.
type Journal struct {
	Outcome Outcome   `json:"outcome"`
	Binary  string    `json:"binary"`
	From    string    `json:"from"`
	To      string    `json:"to"`
	SHA256  string    `json:"sha256,omitempty"` // of the incoming binary
	At      time.Time `json:"at"`
	Error   string    `json:"error,omitempty"`
}

// Journal reads the last update. It is zero if there has been none.
func (u *Updater) Journal() (Journal, error) { return ledger.Read[Journal](u.Ledger, journalKey) }

// Busy reports whether an update of this site's is under way.
func (u *Updater) Busy() bool {
	held, _ := u.Ledger.Store.Held(journalKey)
	return held
}

func unsettled(l *ledger.Ledger) bool {
	j, _ := ledger.Read[Journal](l, journalKey) // doctor reports one that cannot be read
	return j.Outcome == Pending
}

// Settle finishes an update that was cut off, if there is one. The error says so if
// it did not take.
func (u *Updater) Settle(ctx context.Context) error {
	j, _ := ledger.Read[Journal](u.Ledger, journalKey)
	if j.Outcome != Pending {
		return nil
	}
	unlock, err := u.lock(j.Binary)
	if errors.Is(err, ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	if now, err := u.Journal(); err != nil || now != j { // its writer finished after all
		return err
	}
	return (&swap{u, j}).resume(ctx)
}

// lock takes the journal, and the binary, which other sites may share.
func (u *Updater) lock(binary string) (unlock func(), err error) {
	lease, err := u.Ledger.Store.Hold(journalKey)
	if errors.Is(err, state.ErrHeld) {
		return nil, ErrBusy
	} else if err != nil {
		return nil, err
	}
	file := flock.New(beside(binary, lockFile), flock.SetPermissions(0o644))
	got, err := file.TryLock()
	if got || errors.Is(err, fs.ErrNotExist) { // a folder that is gone needs no lock
		return func() { _, _ = file.Close(), lease.Release() }, nil
	}
	if lease.Release(); err == nil {
		return nil, ErrBusy
	}
	return nil, fmt.Errorf("cannot lock %s: %w", filepath.Dir(binary), err)
}
