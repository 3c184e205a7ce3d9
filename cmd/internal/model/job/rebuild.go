package job

import (
	"maps"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state/breaker"
)

// A Past is what can be read of a job without its record.
type Past struct {
	Runs     []run.Run // oldest first; the last may have no result
	Highest  int       // the highest n with any trace, readable or not
	Marker   string    // of the last run, if it has no result
	Disabled bool
	ResetAt  time.Time                  // when a person last enabled it
	Events   []run.Trigger              // whose data is still kept, oldest first
	Raised   map[string]event.Condition // that are in the inbox
	Reviews  map[int]run.Review
	Reported bool // the damage is in the inbox
}

// Tombstone returns what replaces a record that could not be read.
func Tombstone(name, cause string, now time.Time) Record {
	r := Record{Name: name, At: now, State: Held, Since: now, Damage: &Damage{Cause: cause}}
	report := r.damageReport("its record could not be read, and it does not run until that is rebuilt; `walle status " + name + "` says how")
	report.Alert = true
	r.Post(event.Owner{Job: name}, report, now)
	return r
}

// damageReport opens a tombstone's inbox item: where the job stands, and under that the cause.
func (r *Record) damageReport(standing string) event.Event {
	id := ConditionID(r.Name, event.CorruptRecord)
	return event.Event{Opens: id, Notice: event.Notice{
		Type: event.CorruptRecord, Message: standing + "\n" + r.Damage.Cause, Next: "walle inbox review " + id,
	}}
}

const (
	rebuilt         = "its damaged record was rebuilt from its history; there is nothing to do but mark this reviewed"
	rebuiltSkipping = "its damaged record was rebuilt from its history, and a slot that fell due meanwhile is skipped; run it yourself if that matters, and mark this reviewed"
)

// Restore rebuilds a tombstone from history, so that the job neither looks new
// nor repeats a slot. A run with no result becomes the live run again, to be
// found lost unless its keeper is still there.
func (r *Record) Restore(j *spec.Job, past Past, host string, now time.Time) {
	// History is synced late. Where its end is in doubt, or a mistake would be
	// costly, missing a slot is better than repeating one.
	n, standing := len(past.Runs), rebuilt
	skip := Cautious(j) || n > 0 && past.Runs[n-1].N < past.Highest
	if skip && !j.Schedule.IsZero() {
		standing = rebuiltSkipping
	}
	r.Amend(event.Owner{Job: r.Name}, r.damageReport(standing), past.Reported, now)

	*r = Record{Name: r.Name, File: j.File, State: r.State, Since: r.Since, Board: r.Board, Disabled: past.Disabled, LastRun: past.Highest}
	r.Slots.follow(j, host, now)
	r.replay(j, past, now)
	for _, t := range past.Events {
		if r.Triggers.Offer(t) == nil { // one that has had its run is a duplicate
			r.Triggers.Watch.resume(j, t)
		}
	}
	if r.Raised == nil {
		r.Raised = map[string]event.Condition{}
	}
	maps.Copy(r.Raised, past.Raised)
	if skip {
		r.Slots.Through = later(r.Slots.Through, now.Add(-r.Slots.Offset))
	}
	r.Note(event.Restored, "", "the job's record was rebuilt from its history", now)
}

func (r *Record) replay(j *spec.Job, past Past, now time.Time) {
	rules := RulesOf(j)
	for _, old := range past.Runs {
		r.reach(old.StartedAt)
		if !old.Slot.IsZero() {
			if j.Schedule.Every() > 0 {
				r.Slots.Anchor = old.Slot
			}
			if !j.Schedule.IsZero() {
				r.Slots.of(j).start(old.Slot, old.Slot)
			}
			r.Slots.Through = sooner(old.Slot, now)
		}
		if old.Reason == run.Probe && r.Breaker.Ready(old.StartedAt) {
			r.Breaker = r.Breaker.Reserved(old.ID())
		}
		if t := old.Trigger; t != nil {
			r.Triggers.remember(*t)
			r.Triggers.Watch.resume(j, *t)
		}
		r.spend(j, old.StartedAt)
		if old.Status == run.Running {
			r.Live = &Live{Run: old, Marker: past.Marker, Rules: rules}
			continue
		}
		r.Synced = max(r.Synced, old.N-RecentRuns)
		r.reach(old.FinishedAt)
		r.count(old, rules.Breaker)
		if old.Status == run.NeedsYou {
			r.reopen(old, past.Reviews, rules, now)
		}
		if old.FinishedAt.Before(past.ResetAt) {
			r.Breaker, r.Streak = breaker.Breaker{}, nil
		}
	}
	r.reach(now)
}

// reach moves the record to a moment of its history, in which the clock may have gone back.
func (r *Record) reach(at time.Time) {
	r.rewind(at, false)
	r.At = at
}

// reopen makes sure that an incident which nobody closed is still open.
func (r *Record) reopen(old run.Run, reviews map[int]run.Review, rules Rules, now time.Time) {
	review, reviewed := reviews[old.N]
	if review.Resolution == "" && rules.interrupted(old.Outcome) == spec.Hold {
		r.Hold = &Hold{N: old.N, Reviewed: reviewed}
	}
	if !reviewed {
		r.Post(rules.Owner, r.Incident(old), now)
	}
}
