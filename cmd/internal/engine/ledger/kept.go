package ledger

import (
	"errors"
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/state"
)

const keptFolder = "unpublished"

// A Kept is a result that its host holds while the fleet's store cannot take it.
type Kept struct {
	Live      job.Live    `json:"live"`
	Outcome   run.Outcome `json:"outcome"`
	At        time.Time   `json:"at"` // when it ended
	Followers []string    `json:"followers,omitempty"`
}

// Ending returns the result as it is published.
func (k Kept) Ending() job.Ending {
	return job.Ending{Outcome: k.Outcome, At: k.At, Followers: k.Followers}
}

func (k Kept) key() string { return keptFolder + "/" + k.Live.ID() }

// Keep makes a result durable on this host.
func (l *Ledger) Keep(k Kept) error {
	return Put(l, k.key(), k)
}

// KeptOutcome returns how a run ended, if this host is keeping its result.
func (l *Ledger) KeptOutcome(live job.Live) (job.Ending, bool) {
	k, err := state.Get[Kept](l.Store, Kept{Live: live}.key())
	return k.Ending(), err == nil && k.Live.Marker == live.Marker
}

// Unkeep forgets a result that has been published.
func (l *Ledger) Unkeep(k Kept) error { return l.Store.Delete(k.key()) }

// Unpublished returns the results that this host is keeping.
func (l *Ledger) Unpublished() ([]Kept, error) { return MendAll[Kept](l, keptFolder) }

// Deliver publishes a kept result under a new lease, or if its run has been given up
// as lost, records it as late. While another holds the job's lease, it stays kept.
func (l *Ledger) Deliver(k Kept) (r job.Record, late bool, err error) {
	t, err := l.Take(Subject{Name: k.Live.Job})
	if err == nil {
		r, err = t.Publish(k.Live, k.Ending())
		_ = t.Release() // it goes with the process in any case
	} else if errors.Is(err, state.ErrHeld) {
		if r, err = l.Record(k.Live.Job); err == nil && r.Live != nil && r.Live.N == k.Live.N {
			return r, false, state.ErrHeld
		}
		err = errors.Join(err, job.ErrFenced)
	}
	if errors.Is(err, job.ErrFenced) {
		past, _ := l.Run(r, k.Live.N) // it may have been published after all, by a write whose answer was lost
		if late, err = !job.Records(past, k.Outcome), nil; late {
			err = l.Late(k.Live, k.Outcome)
		}
	}
	if err != nil {
		return r, false, err
	}
	return r, late, l.Unkeep(k)
}
