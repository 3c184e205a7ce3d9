package job

import (
	"fmt"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/place"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

// A Watch is what was last seen of the file or page that triggers a job.
type Watch struct {
	Of        string    `json:"of,omitempty"`   // a digest of the predicate that the rest refers to
	Host      string    `json:"host,omitempty"` // in a fleet, whose file it is
	Known     bool      `json:"known,omitempty"`
	Holds     bool      `json:"holds,omitempty"`
	Mark      string    `json:"mark,omitempty"`     // a new mark is a new edge, even if it held before
	LookedAt  time.Time `json:"looked_at,omitzero"` // kept only for a page, which has its own interval
	Errors    int       `json:"errors,omitempty"`   // in a row, counted up to the one that alerts
	Error     string    `json:"error,omitempty"`
	FailingAt time.Time `json:"failing_at,omitzero"`
}

func watch(j *spec.Job) *spec.Watch {
	switch {
	case j.Trigger == nil:
		return nil
	case j.Trigger.File != nil:
		return j.Trigger.File
	}
	return j.Trigger.Page
}

func watchName(j *spec.Job) string {
	w := watch(j)
	if w == nil {
		return ""
	}
	return Digest(fmt.Sprintf("%q %t %q %q", place.Of(j).Path(w.Target), w.Changed, w.Contains, w.Regex))
}

// ShouldLook reports whether it is time to look at the job's file or page.
// Edges are noticed even while the job runs, cools down or is held.
func (r *Record) ShouldLook(j *spec.Job, now time.Time) bool {
	if invalid(j) || watch(j) == nil || r.Off || r.Unaccepted != "" || r.Damage != nil || r.Aside != "" {
		return false
	}
	every := watch(j).Every
	return now.Sub(r.Triggers.Watch.LookedAt) >= every-min(unevenness, every/4)
}

// Saw records a look, and returns the event if it found a rising edge. The first
// look at something watched for change is only the baseline.
func (r *Record) Saw(j *spec.Job, holds bool, mark string, now time.Time) (run.Trigger, bool) {
	was := r.Triggers.Watch
	if was.Errors > 0 && r.Breaker.Failures == 0 {
		r.Post(owner(j), event.Event{Alert: r.told(event.Failing), Notice: event.Notice{
			Type: event.Recovered, Message: "its trigger can be read again",
		}}, now)
	}
	r.Triggers.Watch = Watch{Of: was.Of, Host: was.Host, Known: true, Holds: holds, Mark: mark}
	source := r.looked(j, now)
	rising := holds && (!was.Holds || mark != was.Mark) && (was.Known || !watch(j).Changed)
	id := fmt.Sprintf("%s-%d-%d", source, now.UnixMilli(), r.LastRun+len(r.Triggers.Pending))
	return run.Trigger{ID: id, Source: source, At: now, Mark: mark}, rising
}

// resume takes up a lost watch from an event, so that what caused that is no new edge.
func (w *Watch) resume(j *spec.Job, t run.Trigger) {
	if watch(j) != nil && (t.Source == run.File || t.Source == run.Page) {
		*w = Watch{Of: watchName(j), Known: true, Holds: true, Mark: t.Mark}
	}
}

// CouldNotSee records a look that failed.
func (r *Record) CouldNotSee(j *spec.Job, cause string, now time.Time) {
	w := &r.Triggers.Watch
	if w.Errors == 0 {
		w.FailingAt = now
	}
	w.Errors, w.Error = min(w.Errors+1, alertAtFailure), "the trigger cannot be read: "+cause
	r.looked(j, now)
}

func (r *Record) looked(j *spec.Job, now time.Time) run.Source {
	if j.Trigger.Page == nil {
		return run.File
	}
	r.Triggers.Watch.LookedAt = now
	return run.Page
}

func (r *Record) findWatchErrors(f findings, j *spec.Job, now time.Time) {
	w := r.Triggers.Watch
	if w.Errors == 0 || watch(j) == nil {
		return
	}
	if w.Errors >= alertAtFailure || watch(j).Every > alertIfNextIn {
		f.tell(event.Failing, "", "walle status "+r.Name, w.Error)
	}
	if now.Sub(w.FailingAt) >= patience {
		f.ask(event.NeedsAttention, "", "walle status "+r.Name, "since "+words.Time(w.FailingAt)+", "+w.Error)
	}
}
