package job

import (
	"time"

	"github.com/walle/walle/spec"
)

// NextRun returns when the job will next start if nothing changes: now if it is
// due, and zero if that waits on an event or a person.
func (r *Record) NextRun(j *spec.Job, now time.Time) time.Time {
	if barred := r.barred(j); barred != "" && barred != Running {
		return time.Time{}
	}
	at := now
	if r.overBudget(j, now) {
		at = r.budgetFreesAt(j)
	}
	if r.Live == nil && r.work(j, at).Run {
		return at
	}
	if r.Breaker.Open() && r.HealOff || r.Breaker.Stopped() && r.Fix.GrantedAt.IsZero() {
		return time.Time{}
	}
	if until := r.Breaker.Until; until.After(at) && r.Fix.GrantedAt.IsZero() {
		if at = until; r.Live == nil && r.work(j, at).Run {
			return at
		}
	}
	slots := r.Slots.of(j)
	if slot := slots.next(at); !slot.IsZero() {
		return slots.dueAt(slot)
	}
	return time.Time{}
}

// NextChance returns the first time after now at which a tick could start the
// job or look at its trigger. Zero means none.
func (r *Record) NextChance(j *spec.Job, now time.Time) time.Time {
	if r.Aside == Behind { // it sleeps until something changes, so any time would pass and stay past
		return time.Time{}
	}
	if w := watch(j); w != nil && w.Every > 0 {
		if at := r.Triggers.Watch.LookedAt.Add(w.Every); at.After(now) {
			return at
		}
	}
	next := r.NextRun(j, now)
	if next.IsZero() || next.After(now) {
		return next
	}
	if slots := r.Slots.of(j); !j.Schedule.IsZero() && !j.Schedule.AtBoot() {
		return slots.dueAt(slots.next(now.Add(time.Millisecond)))
	}
	return time.Time{}
}

// Wake returns when a tick must next look at the job, unless its recipe or
// record changes first. Zero means never.
func (r *Record) Wake(j *spec.Job, now time.Time) time.Time {
	if end := r.Defined.At.Add(rollout); (r.Aside != "" || j == nil) && end.After(now) {
		return sooner(r.wake(j, now), end)
	}
	return r.wake(j, now)
}

func (r *Record) wake(j *spec.Job, now time.Time) time.Time {
	switch {
	case r.Live != nil || r.Leftovers != "" || len(r.Events) > 0:
		return now
	case j != nil && r.WithCron: // its line may be taken out by hand
		return now
	case j == nil || r.Aside == Behind || r.State == Disabled || r.State == Deprecated:
		return time.Time{}
	case r.State != New && r.State != Healthy && r.State != SelfHealed, len(r.Raised) > 0,
		len(r.Triggers.Pending) > 0, watch(j) != nil, r.work(j, now).Run, r.NeedsCheck(j, now).Any():
		return now
	}
	// Not NextRun, which passes over the slots that a budget is yet to refuse.
	var wake time.Time
	slots := r.Slots.of(j)
	if slot := slots.next(now); !slot.IsZero() {
		wake = slots.dueAt(slot).Add(-slots.early())
	}
	if r.State == SelfHealed {
		wake = sooner(wake, r.Breaker.HealedAt.Add(day))
	}
	return sooner(wake, r.staleAt(j))
}
