package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/state"
)

const (
	systemKey   = "system"
	lastTickKey = "last-tick"
)

// System is the record of what belongs to no job.
type System struct {
	HeartbeatError string    `json:"heartbeat_error,omitempty"` // if the last one failed
	HeartbeatHost  string    `json:"heartbeat_host,omitempty"`  // in a fleet, whose that was
	RemindedAt     time.Time `json:"reminded_at,omitzero"`
	event.Board
}

// System reads walle's own record. Having none is no error.
func (l *Ledger) System() (System, error) {
	s, err := state.Get[System](l.Store, systemKey)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return s, err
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

// A Tick is what the last tick left, so that others can tell that ticks arrive,
// and in what environment.
type Tick struct {
	At       time.Time    `json:"at"`
	Walle    string       `json:"walle"` // its version
	Recipes  string       `json:"recipes"`
	Path     string       `json:"path"`
	HealOff  bool         `json:"heal_off,omitempty"`
	Revision job.Revision `json:"revision,omitzero"` // of the recipes, in a fleet
	Barred   string       `json:"barred,omitempty"`  // why a fleet's host could start nothing
	// Unusable says, for each channel that a tick could not use, why not.
	Unusable map[string]string `json:"unusable,omitempty"`
}

// LastTick reads what the last tick left. It is zero if there has been none, or
// if a power cut took it.
func (l *Ledger) LastTick() Tick {
	t, _ := state.Get[Tick](l.Store, lastTickKey)
	return t
}

// Ticked leaves t for LastTick, and returns the one before. It does not wait for
// the disk, nor for a tick that is doing the same.
func (l *Ledger) Ticked(t Tick) (previous Tick, err error) {
	lease, err := l.Store.Hold(lastTickKey)
	if errors.Is(err, state.ErrHeld) {
		return Tick{}, nil
	} else if err != nil {
		return Tick{}, err
	}
	defer lease.Release()
	previous, t.At = l.LastTick(), l.Clock.Now()
	return previous, state.Draft(l.Store, lastTickKey, t)
}
