// Package live lets any process pause, steer or cancel a run that another is
// working on. A worker opens a Session and keeps its heartbeat lease alive, and
// others leave it flags and a bounded queue of texts.
//
// It must hold no transcript and no process handle: obeying a command is up to
// the worker. Its records are in the store's folder "live".
package live

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/walle/walle/state"
)

// The reasons for which Send refuses a command.
var (
	ErrNotLive   = errors.New("no worker is live")
	ErrQueueFull = errors.New("the queue already holds 32 texts; wait for the worker to take them")
	ErrTooLong   = errors.New("the text is over 8 KiB; put it in a file and send the path")
)

const (
	maxQueued = 32
	maxText   = 8 << 10
)

// A Kind is a kind of Command.
type Kind string

// The first three kinds are flags, and the others queue a text.
const (
	Pause    Kind = "pause"
	Resume   Kind = "resume"
	Cancel   Kind = "cancel"    // cannot be undone, and ends a pause
	Steer    Kind = "steer"     // for the work in hand
	FollowUp Kind = "follow_up" // for when that is done
)

// A Command is a request to a worker.
type Command struct {
	_ [0]func() // not comparable, so that it can gain any field

	Kind Kind   `json:"kind"`
	Text string `json:"text,omitempty"` // for Steer and FollowUp
}

// A Status is what has been asked of a run.
type Status struct {
	_ [0]func() // not comparable, so that it can gain any field

	Live      bool // its worker's lease has not expired
	Paused    bool
	Cancelled bool
	Queued    int // texts not yet taken
}

// A Supervisor is safe for use by many goroutines and many processes at once.
type Supervisor struct {
	// Now is the clock of the leases. All who share a store must agree on it.
	Now func() time.Time

	store *state.Store
}

// New returns a Supervisor on the real clock.
func New(s *state.Store) *Supervisor { return &Supervisor{Now: time.Now, store: s} }

// Send leaves a command for a run's worker. The error wraps ErrNotLive if the
// run has no session, or one with no heartbeat for 30 s. Only a text can meet
// ErrQueueFull or ErrTooLong.
func (s *Supervisor) Send(id string, c Command) error {
	if err := c.check(); err != nil {
		return err
	}
	key, err := keyOf(id)
	if err != nil {
		return err
	}
	return state.Update(s.store, key, func(r *record, _ bool) error {
		if !r.live(s.Now()) {
			return fmt.Errorf("%w on %s", ErrNotLive, id)
		}
		return r.receive(c)
	})
}

func (c Command) check() error {
	switch c.Kind {
	case Pause, Resume, Cancel:
	case Steer, FollowUp:
		if len(c.Text) > maxText {
			return ErrTooLong
		}
		if strings.TrimSpace(c.Text) == "" {
			return errors.New("the text is empty; say what the worker should do")
		}
	default:
		return fmt.Errorf("%q is not a kind of command", c.Kind)
	}
	return nil
}

// Status returns a run's status, which is zero if it has no session.
func (s *Supervisor) Status(id string) (Status, error) {
	key, err := keyOf(id)
	if err != nil {
		return Status{}, err
	}
	r, err := s.read(key)
	return r.status(s.Now()), err
}

// read returns a zero record if there is none.
func (s *Supervisor) read(key string) (record, error) {
	r, err := state.Get[record](s.store, key)
	if errors.Is(err, fs.ErrNotExist) {
		return record{}, nil
	}
	return r, err
}
