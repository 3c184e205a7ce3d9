package job

import (
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
)

// Disable switches the job off by a person's choice. A live run goes on.
func (r *Record) Disable(now time.Time) {
	if !r.Disabled {
		r.Disabled = true
		r.Note(event.Disabled, "", "disabled by command", now)
	}
}

// Enable undoes Disable, overrules WithCron, and gives the job a clean slate.
func (r *Record) Enable(now time.Time) {
	if r.Disabled || r.WithCron || r.Breaker.Failures > 0 {
		r.Disabled, r.WithCron = false, false
		r.reset(now)
		r.Note(event.Enabled, "", "enabled by command", now)
	}
}

// Ailing reports whether there is anything that a probe could find mended.
func (r *Record) Ailing() bool {
	return r.Breaker.Failures > 0 || r.SetupNeeded() != "" || r.Obstacle != nil
}

// Going reports whether the job is running, or has work that will start with no
// further word and at no slot.
func (r *Record) Going() bool {
	return r.Live != nil || len(r.Triggers.Pending) > 0 || r.Again != nil && r.Again.Reason != ""
}

// Cancel asks the live run to stop. With none, it drops the work that waits to
// start, and reports whether there was any.
func (r *Record) Cancel(now time.Time) bool {
	if r.Live != nil {
		r.Live.Cancel = true
		return true
	}
	waiting := r.Going()
	if waiting {
		r.dropPending("a person cancelled it", now)
		r.Again = nil
	}
	waiting, r.Waiter = waiting || r.Waiter != run.Process{}, run.Process{}
	return waiting
}

// Review files a person's word on run n, and takes the run out of the inbox. A
// resolution also lifts the hold; the slots that passed meanwhile are let go.
func (r *Record) Review(n int, review run.Review) {
	id := run.ID(r.Name, n)
	e := event.Event{Notice: event.Notice{Type: event.Reviewed, Run: id, Message: "run " + id + " was reviewed"}, Closes: id, Review: &review}
	holding := r.Hold != nil && r.Hold.N == n
	if holding {
		r.Hold.Reviewed = true
	}
	if review.Resolution != "" {
		e.Type, e.Message = event.Reconciled, "run "+id+" was reconciled as "+string(review.Resolution)+": "+review.Note
		if holding {
			r.Hold = nil
			r.Slots.letGo(review.At)
			r.Triggers.dropAfters()
		}
	}
	r.Post(event.Owner{Job: r.Name}, e, review.At)
}
