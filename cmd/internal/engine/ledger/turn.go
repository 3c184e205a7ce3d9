package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/state"
)

// briefTurn is the wait for a lease that is only ever held briefly.
const briefTurn = 2 * time.Second

// Await takes a lease once its holder lets go. If patience or ctx ends first, the
// error wraps state.ErrHeld.
func (l *Ledger) Await(ctx context.Context, name string, patience time.Duration) (*state.Lease, error) {
	pause := min(patience/1000, 10*time.Millisecond) // a short wait is for a short hold
	for deadline := time.Now().Add(patience); ; {
		lease, err := l.Store.Hold(name)
		if !errors.Is(err, state.ErrHeld) || time.Now().After(deadline) || !clock.Sleep(ctx, pause) {
			return lease, err
		}
	}
}

// exclusively runs f under a lease that is only ever held briefly. If the holder
// takes too long, f is left for the next tick.
func (l *Ledger) exclusively(name string, f func() error) error {
	lease, err := l.Await(context.Background(), name, briefTurn)
	if errors.Is(err, state.ErrHeld) {
		return nil
	} else if err != nil {
		return err
	}
	defer lease.Release()
	return f()
}

// InTurn is for an update whose change alerts. A shared record has no lock, so each host that
// lost a race for it would have alerted too. If a host dies in its turn, the others go ahead without.
func (l *Ledger) InTurn(key string, update func() error) error {
	if l.Fleet != nil {
		if lease, err := l.Await(context.Background(), key, briefTurn); err == nil {
			defer lease.Release()
		}
	}
	return update()
}
