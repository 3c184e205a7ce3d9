package invariant_test

import (
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// An oracle restates the design's promises from what can be seen outside the
// record: starts, results and events. Where the design allows a range, it checks
// the record's choice and then goes by it.
type oracle struct {
	w *world
	streak
	floor    time.Time // a job that is not repeatable has lost the slots before this
	off      bool
	disabled bool
	heldBy   int
	kept     bool // due work was kept waiting, so catch_up does not apply
	blocked  bool // the last check failed
	probing  bool // the live run is a scheduled probe
	policy   spec.Breaker
	holds    bool
	starts   []time.Time // within the budget's day
	rewoundN int         // how many runs there were when the clock last went back
	inbox    map[string]event.Type
	alerts   map[event.Type]int // in this streak
}

// A streak is the failures since the last success or reset.
type streak struct {
	failures, probes int
	open, stopped    bool
	until            time.Time
	wait             time.Duration // the length of the cooldown that ends at until
	fixed            bool          // something has changed that may earn an extra probe
}

func newOracle(w *world) oracle {
	return oracle{w: w, inbox: map[string]event.Type{}, alerts: map[event.Type]int{}}
}

func (o *oracle) repeatable() bool { return o.w.job.IfInterrupted == spec.Rerun }

// remembered returns the latest results, as far back as a repeat is ruled out.
func (o *oracle) remembered() []run.Run {
	const ranges = 32
	runs := o.w.runs[max(0, len(o.w.runs)-ranges):]
	if n := len(runs); n > 0 && runs[n-1].Status == run.Running {
		return runs[:n-1]
	}
	return runs
}

func sameWork(a, b run.Run) bool {
	if a.Trigger != nil && b.Trigger != nil {
		return a.Trigger.ID == b.Trigger.ID
	}
	return !a.Slot.IsZero() && a.Slot.Equal(b.Slot)
}

func (o *oracle) started(r run.Run, byCommand bool) {
	w := o.w
	w.must(w.keeper == nil, "two runs are live")
	w.must(o.heldBy == 0, "it ran while held")
	w.must(!o.off || r.Reason == run.Manual, "it ran while switched off")
	w.must(!w.unmet && !w.offline, "it ran although a check fails")
	o.spend()
	cooling := o.stopped || w.now.Before(o.until)
	o.probing, o.policy, o.holds = o.open && !cooling && !byCommand, w.job.Breaker, w.job.IfInterrupted == spec.Hold
	if byCommand {
		return
	}
	w.must(!o.open || !w.noHeal, "it was probed with self-healing off")
	w.must(!o.open || r.Reason == run.Probe, "a %s run passed an open breaker", r.Reason)
	w.must(!cooling || o.fixed || r.Reason == run.Reclaim, "it ran in a cooldown that ends at %v", o.until)
	w.must(r.Reason != run.Probe || o.open || o.fixed, "it was probed for no reason")
	from := w.runs
	if o.rewoundN > 0 {
		from = o.remembered()
	}
	earlier := slices.DeleteFunc(slices.Clone(from), func(old run.Run) bool { return !sameWork(old, r) })
	switch {
	case len(earlier) > 0:
		o.repeated(r, earlier)
	case r.Reason == run.Reclaim || r.Reason == run.Retry:
		w.must(r.Reason == run.Reclaim || len(from) < len(w.runs), "it retried work that never ran")
	case !r.Slot.IsZero():
		o.tookSlot(r.Slot)
	default:
		w.must(r.Trigger != nil, "it ran for no slot and no event")
		w.must(o.repeatable() || r.Trigger.Source != run.After || !r.Trigger.At.Before(o.floor), "it followed a success from inside a cooldown")
	}
	o.kept = false
}

func (o *oracle) spend() {
	if b := o.w.job.Budget; b != nil {
		o.starts = append(slices.DeleteFunc(o.starts, func(t time.Time) bool { return o.w.now.Sub(t) >= day-time.Minute }), o.w.now)
		o.w.must(len(o.starts) <= b.MaxRunsPerDay, "it started %d times in a day", len(o.starts))
	}
}

// repeated checks that the recipe gives its word for work to run again.
func (o *oracle) repeated(r run.Run, earlier []run.Run) {
	w, last := o.w, earlier[len(earlier)-1]
	w.must(last.Status == run.Failed, "it repeats run %d, which was %s", last.N, last.Status)
	alike := 1
	for _, old := range earlier {
		if old.Reason == r.Reason {
			alike++
		}
	}
	switch r.Reason {
	case run.Retry:
		w.must(alike <= w.job.RetryOnFailure && last.Stop != run.Lost, "retry %d is not in the recipe", alike)
	case run.Reclaim:
		w.must(alike == 1 && last.Stop == run.Lost && o.repeatable(), "reclaim %d is not in the recipe", alike)
	default:
		w.must(r.Reason == run.Probe && o.repeatable(), "a %s run repeats run %d", r.Reason, last.N)
		w.must(r.Slot.IsZero() || o.withinCatchUp(r.Slot), "it repeats a slot past catch_up")
	}
}

func (o *oracle) withinCatchUp(slot time.Time) bool {
	return o.w.now.Sub(slot)-job.Jitter(o.w.job, host) <= max(o.w.job.CatchUp, time.Minute+earliness)
}

func (o *oracle) tookSlot(slot time.Time) {
	w := o.w
	if o.repeatable() && o.rewoundN > 0 && o.failures > 0 {
		return // it may be a probe of a slot that the clock has since left
	}
	schedule, jitter := w.job.Schedule.From(slot), job.Jitter(w.job, host)
	w.must(schedule.Prev(slot).Equal(slot), "%v is not a slot", slot)
	if schedule.Every() == 0 {
		w.must(!w.now.Before(slot.Add(jitter)), "slot %v ran early", slot)
	}
	w.must(!w.now.Before(slot.Add(-earliness)), "slot %v ran early", slot)
	w.must(schedule.Next(slot).Add(jitter).After(w.now), "slot %v is not the latest", slot)
	w.must(o.kept || o.withinCatchUp(slot), "slot %v is past catch_up", slot)
	w.must(o.repeatable() || !slot.Add(jitter).Before(o.floor), "slot %v fell in a cooldown that ended at %v", slot, o.floor)
}

func (o *oracle) finished(r job.Record, editedMeanwhile bool) {
	w, done := o.w, r.Last()
	switch {
	case done.Status == run.Succeeded:
		o.recovered(done)
	case done.Failure():
		o.failed(done, r.Breaker.Until)
		o.fixed = editedMeanwhile
	case o.probing:
		o.coolOpen(w.now, r.Breaker.Until)
		fallthrough
	default:
		o.fixed = o.fixed && (done.Reason == run.Manual || o.blocked) || editedMeanwhile || r.Fix.Unblocked
	}
	if o.fixed {
		o.mayBeFixed()
	}
	if done.Status == run.NeedsYou {
		w.must(o.inbox[done.ID()] == event.NeedsYou, "run %d is not in the inbox", done.N)
		if o.holds {
			o.heldBy = done.N
		}
	}
	b := r.Breaker
	w.must(b.Failures == o.failures && b.Open() == o.open && b.Stopped() == o.stopped && b.Probes == o.probes && b.Prober == "",
		"the breaker should be %+v", o.streak)
}

func (o *oracle) recovered(done run.Run) {
	told := o.alerts[event.Recovered] + o.alerts[event.SelfHealed]
	o.w.must(o.off || o.w.gone || told == o.alerts[event.Failing], "the alerts of this streak were %v", o.alerts)
	o.reset(earliest(done.StartedAt, o.w.now))
}

func (o *oracle) failed(done run.Run, until time.Time) {
	at := o.w.now
	if done.Stop == run.Lost {
		at = earliest(at, done.StartedAt)
	}
	o.failures++
	switch {
	case !o.open && o.failures < o.policy.Failures:
		o.wait = o.policy.Backoff[min(o.failures, len(o.policy.Backoff))-1]
		o.until = at.Add(o.wait)
		o.w.must(until.Equal(o.until), "the backoff should end at %v", o.until)
	case o.open && !o.probing && o.until.After(at):
		o.w.must(until.Equal(o.until), "an extra probe moved the next one from %v", o.until)
	default:
		if o.probing {
			o.probes++
		}
		o.open = true
		o.coolOpen(at, until)
	}
	o.dropCooldown()
}

// coolOpen checks the wait for an open breaker's next probe.
func (o *oracle) coolOpen(from, until time.Time) {
	o.wait = o.policy.KeepProbing
	if o.probes < len(o.policy.Probes) {
		o.wait = o.policy.Probes[o.probes]
	}
	o.stopped, o.until = o.wait == 0, until
	got := until.Sub(from)
	o.w.must(o.stopped || got >= o.wait && got <= o.wait+o.wait/10, "probe %d comes after %v", o.probes+1, got)
	o.dropCooldown()
}

func (o *oracle) dropCooldown() {
	if o.floor = o.until; o.stopped {
		o.floor = o.w.now.AddDate(100, 0, 0)
	}
}

// mayBeFixed notes a change that can earn a failing job an extra probe.
func (o *oracle) mayBeFixed() {
	o.fixed = true
	o.floor = earliest(o.floor, o.w.now.Add(-time.Minute))
}

func (o *oracle) reset(at time.Time) {
	o.streak, o.probing, o.floor = streak{}, false, earliest(o.floor, at.Add(-time.Minute))
	clear(o.alerts)
}

func (o *oracle) checked(found *job.Obstacle) {
	if o.blocked && found == nil {
		o.mayBeFixed()
	}
	o.blocked = found != nil
	o.kept = o.kept || found != nil && found.State == job.Waiting
}

func (o *oracle) switched() {
	off := o.disabled || !o.w.job.Enabled
	if o.off && !off {
		o.reset(o.w.now)
	}
	o.off = off
}

// rewound checks a cooldown after the clock went back: it is never longer than it was to begin with.
func (o *oracle) rewound(by time.Duration, until time.Time) {
	if !o.until.IsZero() {
		o.w.must(!until.Before(o.until.Add(-by-earliness)), "the cooldown lost more than %v", by)
		o.w.must(until.Sub(o.w.now) <= o.wait+o.wait/10+earliness, "a cooldown of %v now ends at %v", o.wait, until)
		o.until = until
	}
	for i := range o.starts {
		o.starts[i] = o.starts[i].Add(-by - earliness)
	}
	o.floor, o.rewoundN = o.floor.Add(-by-earliness), len(o.w.runs)
}

func (o *oracle) heard(events []event.Event) {
	for _, e := range events {
		delete(o.inbox, e.Closes)
		if e.Opens != "" {
			o.inbox[e.Opens] = e.Type
		}
		if e.Alert {
			o.alerts[e.Type]++
		}
	}
	o.w.must(o.alerts[event.Failing] <= 1 && o.alerts[event.NeedsAttention] <= 1, "one streak made the alerts %v", o.alerts)
}

// checkTold checks that a person has heard what the last result calls for.
func (o *oracle) checkTold() {
	w := o.w
	if o.off {
		return
	}
	if w.runs[len(w.runs)-1].Status == run.Failed && (o.failures >= 3 || o.open) {
		w.must(o.alerts[event.Failing] == 1, "%d failures went untold", o.failures)
	}
	attention := o.inbox[job.ConditionID(w.job.Name, event.NeedsAttention)] != ""
	w.must(attention == (o.open && o.probes >= len(o.policy.Probes)), "after %d failed probes, the inbox holds %v", o.probes, o.inbox)
}

func earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
