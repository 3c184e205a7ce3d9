package job

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

const (
	// MaxPending bounds the events that can wait for one job.
	MaxPending = 100
	// RememberedEvents is how many of a job's webhook ids are kept to spot a repeat.
	RememberedEvents = 1000
)

// The ways in which Offer refuses an event.
var (
	ErrDuplicate = errors.New("an event with this id was already received")
	ErrBacklog   = fmt.Errorf("%d events are already waiting", MaxPending)
)

// Triggers are the events that have asked for a run.
type Triggers struct {
	Pending []run.Trigger `json:"pending,omitempty"` // oldest first
	Seen    []string      `json:"seen,omitempty"`    // digests of the ids of the latest events
	Watch   Watch         `json:"watch,omitzero"`
}

// Offer asks for one run, unless this event has asked before.
func (t *Triggers) Offer(e run.Trigger) error {
	switch {
	case slices.Contains(t.Seen, Digest(e.ID)):
		return ErrDuplicate
	case e.Source == run.After: // like missed slots, successes that pile up become one run
		t.dropAfters()
	case len(t.Pending) >= MaxPending:
		return ErrBacklog
	}
	t.remember(e)
	t.Pending = append(t.Pending, e)
	return nil
}

func (t *Triggers) remember(e run.Trigger) {
	keep := RecentRuns // walle's own events can repeat only just after a crash
	if e.Source == run.Webhook {
		keep = RememberedEvents
	}
	t.Seen = append(t.Seen[max(0, len(t.Seen)-keep+1):], Digest(e.ID))
}

// follow drops what an edited recipe no longer asks for.
func (t *Triggers) follow(j *spec.Job) {
	if j.After == "" {
		t.dropAfters()
	}
	if t.Watch.Of != watchName(j) {
		t.Watch = Watch{Of: watchName(j)}
	}
}

func (t *Triggers) dropAfters() {
	t.Pending = slices.DeleteFunc(t.Pending, func(p run.Trigger) bool { return p.Source == run.After })
}

func (t *Triggers) dropAftersBefore(floor time.Time) {
	t.Pending = slices.DeleteFunc(t.Pending, func(p run.Trigger) bool { return lapsed(p, floor) })
}

// lapsed reports whether a trigger is let go for having come before floor. Like a
// slot, another job's success is; an event from outside is kept until it can run.
func lapsed(p run.Trigger, floor time.Time) bool { return p.Source == run.After && p.At.Before(floor) }

// first returns the trigger to serve.
func (t *Triggers) first(floor time.Time) *run.Trigger {
	for _, p := range t.Pending {
		if !lapsed(p, floor) {
			return &p
		}
	}
	return nil
}

func (t *Triggers) take(id string) {
	t.Pending = slices.DeleteFunc(t.Pending, func(p run.Trigger) bool { return p.ID == id })
}

// OpenTriggers returns the events whose run may be yet to start.
func (r *Record) OpenTriggers() []run.Trigger {
	open := slices.Clone(r.Triggers.Pending)
	if r.Live != nil && r.Live.Trigger != nil {
		open = append(open, *r.Live.Trigger)
	}
	if r.Again != nil && r.Again.Trigger != nil {
		open = append(open, *r.Again.Trigger)
	}
	return open
}
