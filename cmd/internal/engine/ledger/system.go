package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/state"
)

const systemKey = "system"

// System is the record of what belongs to no job.
type System struct {
	HeartbeatError string    `json:"heartbeat_error,omitempty"` // if the last one failed
	HeartbeatHost  string    `json:"heartbeat_host,omitempty"`  // in a fleet, whose that was
	RemindedAt     time.Time `json:"reminded_at,omitzero"`
	event.Board
}

// System reads walle's own record. Having none is no error.
func (l *Ledger) System() (System, error) {
	return Read[System](l, systemKey)
}

// StepSystem applies change to walle's own record, and hands on its events. If
// there is nothing to do it takes no lock.
func (l *Ledger) StepSystem(change func(s *System, now time.Time)) error {
	if s, err := l.System(); err == nil && len(s.Events) == 0 && !s.apply(change, l.Clock.Now()) {
		return nil
	}
	if err := l.editSystem(change); err != nil {
		return err
	}
	return l.exclusively("events/"+event.Self, func() error {
		s, err := l.System()
		if err != nil || len(s.Events) == 0 {
			return err
		}
		done, err := l.derive(event.Self, s.Events)
		return errors.Join(err, l.editSystem(func(now *System, _ time.Time) { now.Drop(done) }))
	})
}

// Announce posts an alert of walle's own, for the next tick to hand on.
func (l *Ledger) Announce(n event.Notice) error {
	return l.editSystem(func(s *System, now time.Time) { s.Post(event.Owner{}, event.Event{Alert: true, Notice: n}, now) })
}

func (l *Ledger) editSystem(change func(s *System, now time.Time)) error {
	return Update(l, systemKey, func(s *System, _ bool) error {
		if !s.apply(change, l.Clock.Now()) {
			return state.Unchanged
		}
		return nil
	})
}

func (s *System) apply(change func(*System, time.Time), now time.Time) (changed bool) {
	before, _ := json.Marshal(s)
	change(s, now)
	after, _ := json.Marshal(s)
	return !bytes.Equal(before, after)
}
