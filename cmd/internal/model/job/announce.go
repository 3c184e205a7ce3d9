package job

import (
	"fmt"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/state/breaker"
)

// announce posts what follows from one result. A plain success posts nothing,
// which keeps a plain run to two writes.
func (r *Record) announce(done run.Run, o event.Owner, followers []string, now time.Time) {
	e := event.Event{Alert: true, Notice: event.Notice{Run: done.ID(), Next: "walle logs " + done.ID()}}
	switch {
	case done.Status == run.NeedsYou:
		e = r.Incident(done)
	case done.Status == run.Succeeded && (o.Wants(event.Succeeded) || len(followers) > 0):
		e.Type, e.Message, e.Starts = event.Succeeded, "run "+done.ID()+" succeeded", followers
	case done.Status == run.Failed && o.Wants(event.Failed):
		e.Type, e.Message = event.Failed, "run "+done.ID()+" failed: "+done.Error
	default:
		return
	}
	r.Post(o, e, now)
}

// Incident returns the event that puts a run in the inbox.
func (r *Record) Incident(done run.Run) event.Event {
	what := "run " + done.ID() + " may have done part of its work"
	if done.Stop == run.Escalated {
		what = "run " + done.ID() + " needs you"
	}
	if r.Hold != nil && r.Hold.N == done.N {
		what += ", and the job is held until you reconcile it"
	}
	return event.Event{Alert: true, Opens: done.ID(), Notice: event.Notice{
		Type: event.NeedsYou, Job: done.Job, Run: done.ID(), At: done.FinishedAt,
		Message: what + ": " + done.Error, Next: "walle recovery show " + done.ID(),
	}}
}

// announceRecovery ends a streak. It is an alert only if the failures were.
func (r *Record) announceRecovery(done run.Run, was breaker.Breaker, o event.Owner, told bool, now time.Time) {
	after := "after " + words.Count(was.Failures, "failure")
	e := event.Event{Alert: told, Notice: event.Notice{Type: event.Recovered, Run: done.ID(), Message: "working again " + after}}
	if was.Open() && done.Reason != run.Manual {
		e.Type = event.SelfHealed
		e.Message = fmt.Sprintf("recovered by itself %s and %s with its breaker open", after, words.About(now.Sub(was.OpenedAt)))
	}
	r.Post(o, e, now)
}
