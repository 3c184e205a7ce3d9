package job

import (
	"cmp"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// The reasons not to run.
const (
	NotDue       run.Reason = "not_due"
	Running      run.Reason = "running"
	Queued       run.Reason = "queued"
	Backoff      run.Reason = "backoff"
	AutoDisabled run.Reason = "auto_disabled"
	Exhausted    run.Reason = "auto_disabled_exhausted"
	OverBudget   run.Reason = "over_budget"
	IsWaiting               = run.Reason(Waiting)
	IsNeedsSetup            = run.Reason(NeedsSetup)
	IsDisabled              = run.Reason(Disabled)
	IsDeprecated            = run.Reason(Deprecated)
	IsInvalid               = run.Reason(Invalid)
	IsUnaccepted            = run.Reason(Unaccepted)
	IsHeld                  = run.Reason(Held)
)

// A Decision is whether to start a run now, and why.
type Decision struct {
	Run    bool
	Reason run.Reason
	Work   run.Work
	Since  time.Time // how long the work has waited

	floor time.Time // slots before this were dropped rather than missed
	extra bool      // a probe that uses up none of the scheduled ones
}

func skip(reason run.Reason) Decision { return Decision{Reason: reason} }

// Decide says what a tick should do with a job that has just been observed.
func Decide(j *spec.Job, r *Record, now time.Time) Decision {
	if reason := r.barred(j); reason != "" || r.Aside == Behind {
		return skip(cmp.Or(reason, Behind))
	}
	d := r.work(j, now)
	switch {
	case r.Aside != "" && d.Run:
		return skip(r.Aside)
	case r.Obstacle != nil && (d.Run || r.Obstacle.State == NeedsSetup || r.Breaker.Failures == 0):
		return skip(r.Obstacle.Reason())
	case d.Run && r.overBudget(j, now):
		return skip(OverBudget)
	case !d.Run && r.Unready != "":
		return skip(IsNeedsSetup)
	}
	return d
}

// Command says whether a person's run or probe may start, given that the job's
// checks pass. It outranks the schedule, the breaker and, for a run, being
// switched off; nothing else.
func Command(j *spec.Job, r *Record, reason run.Reason, now time.Time) Decision {
	switch barred := r.BarsCommand(j, reason); {
	case barred != "":
		return skip(barred)
	case r.overBudget(j, now):
		return skip(OverBudget)
	}
	d := Decision{Run: true, Reason: reason, Since: now, extra: true}
	if reason == run.Probe && r.Again != nil && Repeatable(j) {
		d.Work = r.Again.Work
	}
	return d
}

// BarsCommand returns what rules out a person's run or probe before anything of
// the job, even a check, is executed.
func (r *Record) BarsCommand(j *spec.Job, reason run.Reason) run.Reason {
	barred := r.barred(j)
	if reason == run.Manual && (barred == IsDisabled || barred == IsDeprecated) {
		barred = r.occupied()
	}
	return cmp.Or(barred, r.Aside)
}

// barred returns what rules out any run, whatever the time.
func (r *Record) barred(j *spec.Job) run.Reason {
	switch {
	case invalid(j):
		return IsInvalid
	case j.Deprecated != "":
		return IsDeprecated
	case !j.Enabled || r.Disabled || r.WithCron:
		return IsDisabled
	}
	return r.occupied()
}

func (r *Record) occupied() run.Reason {
	switch {
	case r.Damage != nil || r.Hold != nil:
		return IsHeld
	case r.Live != nil || r.Leftovers != "":
		return Running
	case r.Unaccepted != "":
		return IsUnaccepted
	}
	return ""
}

// work returns what the schedule, the triggers and the breaker call for.
func (r *Record) work(j *spec.Job, now time.Time) Decision {
	open, ready := r.Breaker.Open(), r.Breaker.Ready(now)
	fixed := !r.Fix.GrantedAt.IsZero()
	again := func(reason run.Reason) Decision {
		return Decision{Run: true, Reason: reason, Work: r.Again.Work, Since: r.Last().StartedAt, extra: !ready}
	}
	switch {
	case !open && r.owes(run.Reclaim):
		return again(run.Reclaim)
	case !ready && !fixed, open && r.HealOff:
		return skip(r.cooling())
	case !open && r.owes(run.Retry):
		return again(run.Retry)
	}

	d := r.newWork(j, now)
	switch {
	case d.Run && (open || !ready):
		d.Reason, d.extra = run.Probe, !ready
	case !d.Run && (open || fixed) && r.mayRepeat(j, now):
		return again(run.Probe)
	case !d.Run && (open || !ready):
		return skip(r.cooling())
	}
	return d
}

// newWork returns a trigger or slot that has not started before.
func (r *Record) newWork(j *spec.Job, now time.Time) Decision {
	floor, slots := r.floor(j), r.Slots.of(j)
	if t := r.Triggers.first(floor); t != nil && !r.sparesBacklog(now) {
		return Decision{Run: true, Reason: run.Triggered, Work: run.Work{Trigger: t}, Since: t.At}
	}
	if slot, ok := slots.due(floor, now); ok {
		return Decision{Run: true, Reason: run.Due, Work: run.Work{Slot: slot}, Since: slots.dueAt(slots.next(floor)), floor: floor}
	}
	return skip(NotDue)
}

// sparesBacklog keeps a job that needs setup from using up every waiting event to
// say so again. It tries the next when a new one arrives, or after an hour.
func (r *Record) sparesBacklog(now time.Time) bool {
	since, newest := r.Last().FinishedAt, r.Triggers.Pending[len(r.Triggers.Pending)-1]
	return r.Unready != "" && newest.Source != run.After && !newest.At.After(since) && now.Sub(since).Abs() < time.Hour
}

// floor is the time before which slots are dropped. A job that is not
// repeatable may start only in its slots, so a cooldown takes those inside it.
func (r *Record) floor(j *spec.Job) time.Time {
	if Repeatable(j) {
		return time.Time{}
	}
	if granted := r.Fix.GrantedAt; !granted.IsZero() {
		return sooner(r.Breaker.Until, granted.Add(-fresh+time.Nanosecond))
	}
	return r.Breaker.Until
}

func (r *Record) owes(reason run.Reason) bool { return r.Again != nil && r.Again.Reason == reason }

// mayRepeat reports whether a probe may serve the work that failed.
func (r *Record) mayRepeat(j *spec.Job, now time.Time) bool {
	if r.Again == nil || !Repeatable(j) {
		return false
	}
	if r.Again.Slot.IsZero() {
		return r.Again.Trigger != nil
	}
	_, allowed := r.Slots.of(j).age(r.Again.Slot, now)
	return allowed
}

func (r *Record) cooling() run.Reason {
	switch {
	case r.Breaker.Stopped():
		return Exhausted
	case r.Breaker.Open():
		return AutoDisabled
	}
	return Backoff
}
