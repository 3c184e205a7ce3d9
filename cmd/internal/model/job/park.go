package job

import (
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// Park drops an event whose data cannot be read, and puts that in the inbox. Its
// id is forgotten, so that it can be sent again.
func (r *Record) Park(t run.Trigger, cause string, now time.Time) {
	r.Triggers.forget(t)
	if r.Again != nil && r.Again.Trigger != nil && r.Again.Trigger.ID == t.ID {
		r.Again = nil
	}
	id := r.Name + ".event-" + Digest(t.ID)[:8]
	r.Post(event.Owner{Job: r.Name}, event.Event{Alert: true, Opens: id, Notice: event.Notice{
		Type: event.CorruptRecord, Message: "event " + t.ID + " will not run unless it is sent again: " + cause, Next: "walle inbox review " + id,
	}}, now)
}

// NextTrigger returns the event that a run would serve now, if any.
func (r *Record) NextTrigger(j *spec.Job, now time.Time) *run.Trigger {
	if len(r.OpenTriggers()) == 0 || r.barred(j) != "" {
		return nil
	}
	return r.work(j, now).Work.Trigger
}

// dropPending drops the events that wait, leaving a trace of each from outside.
// Their ids are forgotten too.
func (r *Record) dropPending(because string, now time.Time) {
	for _, t := range slices.Clone(r.Triggers.Pending) {
		if r.Triggers.take(t.ID); t.Source != run.After {
			r.Triggers.forget(t)
			r.Note(event.Dropped, "", "event "+t.ID+" was dropped, because "+because, now)
		}
	}
}

func (t *Triggers) forget(e run.Trigger) {
	t.take(e.ID)
	t.Seen = slices.DeleteFunc(t.Seen, func(seen string) bool { return seen == Digest(e.ID) })
}
