package invariant_test

import (
	"flag"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// The seed is fixed, so that a change fails only for what it changed. To search
// further, pass -rapid.seed=0 -rapid.checks=5000; a failure prints its own seed.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestAnyJobSurvivesAnyWeeks(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, anyJob(t), anyStart(t))
		w.live(80)
		w.clearUp()
		w.mustHealOrAsk()
	})
}

// clearUp ends every fault, and the run in progress.
func (w *world) clearUp() {
	w.fate, w.takes, w.forecast = succeeds, time.Millisecond, nil
	w.offline, w.unmet, w.noSeat, w.noHeal = false, false, false, false
	for w.keeper != nil {
		w.pass(w.keeper.left)
		w.recoverLost()
	}
}

// mustHealOrAsk is invariant 4, with no person to help.
func (w *world) mustHealOrAsk() {
	o, before, deadline := &w.oracle, len(w.runs), w.healsBy()
	if o.off || w.gone {
		return
	}
	if w.job.Schedule.IsZero() {
		w.tickAt(deadline)
		w.pass(time.Second)
	}
	w.nextRun()
	switch {
	case len(w.runs) > before:
		first := w.runs[before]
		w.must(!first.StartedAt.After(deadline.Add(day)), "it was silent until %v", first.StartedAt)
		r := w.record()
		w.must(slices.Contains([]job.State{job.Healthy, job.SelfHealed, job.Waiting}, r.State), "after a success it is %s", r.State)
		for id, t := range o.inbox {
			w.must(t == event.NeedsYou, "%s is still in the inbox", id)
		}
	case o.heldBy > 0:
		w.must(o.inbox[run.ID(w.job.Name, o.heldBy)] != "", "it is held, and the inbox has only %v", o.inbox)
	default:
		w.must(o.stopped && o.inbox[job.ConditionID(w.job.Name, event.NeedsAttention)] != "", "it is dead, and the inbox has only %v", o.inbox)
	}
}

// healsBy allows for the cooldown, the budget's day, the slots that already ran
// while the clock was ahead, and the longest wait for a slot.
func (w *world) healsBy() time.Time {
	const gap = week + day
	at := w.now.Add(2 * day)
	for _, r := range slices.SortedFunc(slices.Values(w.runs), func(a, b run.Run) int { return a.Slot.Compare(b.Slot) }) {
		if r.Slot.After(at) && r.Slot.Sub(at) < gap {
			at = r.Slot
		}
	}
	return at.Add(gap)
}

func TestAHealthyJobMissesNoSlot(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		j, start := anyScheduledJob(t), anyStart(t).Truncate(time.Minute)
		late := func() time.Duration { return upTo(t, "late", 3*time.Second) }
		w := newWorld(t, j, start.Add(pick(t, "first tick", late(), upTo(t, "by hand", 59*time.Second))))
		schedule, jitter := j.Schedule.From(w.now.Truncate(time.Second)), job.Jitter(j, host)
		slot := schedule.Next(w.now.Add(-time.Minute - jitter))
		if schedule.Every() > 0 {
			slot = w.now.Truncate(time.Second)
		}
		w.tick()
		for n := range 30 {
			// Of cron's ticks, only those around the slot can matter.
			due := slot.Add(jitter).Truncate(time.Minute)
			for _, minute := range []time.Time{due.Add(-time.Minute), due, due.Add(time.Minute)} {
				if minute.After(w.now) {
					w.tickAt(minute.Add(late()))
				}
			}
			w.must(len(w.runs) > n && w.runs[n].Slot.Equal(slot) && w.runs[n].Missed == 0, "run %d is not for slot %v", n+1, slot)
			slot = schedule.Next(slot)
		}
		w.must(len(w.oracle.alerts) == 0 && len(w.record().Slots.Started) == 1, "it made the alerts %v", w.oracle.alerts)
	})
}

func TestAnOutageGetsThreeProbesAndTwoAlerts(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		j := anyScheduledJob(t)
		if j.IfInterrupted == spec.Hold {
			j = plainJob(j.Schedule, spec.Rerun)
		}
		w := newWorld(t, j, anyStart(t))
		for w.fate = fails; !w.oracle.stopped; w.nextRun() {
			w.must(len(w.runs) < 13 && (w.forecast == nil || !w.forecast.next.IsZero()), "after %d runs it has neither stopped nor a next run", len(w.runs))
		}
		w.tickAt(w.now.Add(58 * day))
		w.must(len(w.runs) == 13 && w.record().State == job.NeedsAttention, "it ran %d times", len(w.runs))
		w.must(len(w.oracle.alerts) == 2, "it made the alerts %v", w.oracle.alerts)

		w.fate, w.forecast = succeeds, nil
		w.edits++
		w.oracle.mayBeFixed()
		w.nextRun()
		w.must(w.record().State == job.SelfHealed && len(w.oracle.inbox) == 0, "the fix left %v in the inbox", w.oracle.inbox)
	})
}

func TestARebuiltRecordNeitherRepeatsNorSilences(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		j := anyJob(t)
		w := newWorld(t, j, anyStart(t))
		w.live(30)
		w.clearUp()
		r := job.Tombstone(j.Name, "cut short", w.now)
		r.Restore(w.job, job.Past{Runs: w.runs, Highest: len(w.runs)}, host, w.now)
		r.Observe(w.job, job.Facts{Host: host}, w.now)
		w.stored = withoutResults(r)

		next := r.NextRun(w.job, w.now)
		w.must(r.LastRun == len(w.runs) && !next.After(w.healsBy()), "after run %d, its next run is at %v", r.LastRun, next)
		if !next.IsZero() {
			d := job.Decide(w.job, &r, next)
			repeats := slices.ContainsFunc(w.oracle.remembered(), func(old run.Run) bool { return sameWork(old, run.Run{Work: d.Work}) })
			w.must(d.Run && !repeats, "at %v it decides %+v", next, d)
		}
	})
}
