package ledger

import (
	"errors"
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/state"
)

const lastTickKey = "last-tick"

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
