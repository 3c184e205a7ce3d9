package job

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

const (
	alertAtFailure = 3         // a shorter streak is not worth an alert,
	alertIfNextIn  = time.Hour // unless the next chance is further off than this
	patience       = day       // for a `when` that keeps failing
	longRun        = time.Hour // for a run that blocks its job's slots
)

// review derives the job's state and conditions. Because they follow from the
// record rather than from transitions, none can be missed or left behind.
func (r *Record) review(j *spec.Job, now time.Time) {
	if s := r.state(j, now); s != r.State {
		r.State, r.Since = s, now
	}
	r.Set(owner(j), r.conditions(j, now), now)
}

func (r *Record) refused(j *spec.Job, now time.Time) bool {
	return j.Budget != nil && Decide(j, r, now).Reason == OverBudget
}

func (r *Record) queuedFor(now time.Time) time.Duration {
	if r.QueuedAt.IsZero() || r.Live != nil {
		return 0
	}
	return now.Sub(r.QueuedAt)
}

func (r *Record) staleAt(j *spec.Job) time.Time {
	if j.StaleAfter == 0 || r.ActiveAt.IsZero() {
		return time.Time{}
	}
	return later(r.ActiveAt, r.LastSuccess.At).Add(j.StaleAfter)
}

// ConditionID is the inbox id of a job's condition.
func ConditionID(name string, t event.Type) string { return name + "." + string(t) }

func (r *Record) told(t event.Type) bool {
	_, ok := r.Raised[ConditionID(r.Name, t)]
	return ok
}

// A findings collects the conditions that hold.
type findings struct {
	job string
	all map[string]event.Condition
}

func (f findings) tell(t event.Type, runID, next, message string) {
	f.all[ConditionID(f.job, t)] = event.Condition{Type: t, Run: runID, Message: message, Next: next}
}

func (f findings) ask(t event.Type, runID, next, message string) {
	f.all[ConditionID(f.job, t)] = event.Condition{Type: t, Run: runID, Message: message, Next: next, Inbox: true}
}

func (r *Record) conditions(j *spec.Job, now time.Time) map[string]event.Condition {
	f := findings{r.Name, map[string]event.Condition{}}
	switch {
	case r.offInDoubt(now) && !r.Disabled && j.Enabled && j.Deprecated == "":
		f.ask(event.NeedsSetup, "", "walle status "+r.Name, r.CronDoubt+"; the job stays off, since cron may still run it")
	case r.Disabled || r.State == Disabled || r.State == Deprecated:
	case invalid(j):
		maps.Copy(f.all, r.Raised) // the rest cannot be judged without a recipe
		f.ask(event.InvalidRecipe, "", "walle validate", Describe(j.Problems))
	case r.Damage != nil:
		f.ask(event.NeedsYou, "", "walle doctor --repair restore_state", "it is held until its damaged record is rebuilt from its history")
	default:
		r.findWatchErrors(f, j, now)
		r.findFailures(f, j, now)
		r.findBars(f)
		r.findDelays(f, j, now)
	}
	return f.all
}

func (r *Record) findFailures(f findings, j *spec.Job, now time.Time) {
	b, last := r.Breaker, r.LastFailure()
	if b.Failures == 0 {
		return
	}
	if b.Exhausted() {
		then := "so it has stopped"
		if !b.Stopped() {
			then = "and it goes on probing"
		}
		f.ask(event.NeedsAttention, last.ID(), "walle probe "+r.Name, fmt.Sprintf("every probe failed, %s: %s", then, last.Error))
	}
	if r.told(event.Failing) || r.worthTelling(j, now) {
		f.tell(event.Failing, last.ID(), "walle status "+r.Name, fmt.Sprintf("%s in a row: %s", words.Count(b.Failures, "failure"), last.Error))
	}
}

func (r *Record) worthTelling(j *spec.Job, now time.Time) bool {
	if r.Live != nil || r.Last().Status != run.Failed { // a Needs You run has told its own story
		return false
	}
	next := r.NextRun(j, now)
	return r.Breaker.Failures >= alertAtFailure || r.Breaker.Open() || next.IsZero() || next.Sub(now) > alertIfNextIn
}

// findBars finds what keeps the job from running until a person acts.
func (r *Record) findBars(f findings) {
	if missing := r.SetupNeeded(); missing != "" {
		f.ask(event.NeedsSetup, "", "walle status "+r.Name, missing)
	}
	if r.Unaccepted != "" {
		f.ask(event.Unaccepted, "", "walle accept "+r.Name, r.Unaccepted)
	}
	if r.Leftovers != "" {
		f.ask(event.Leftovers, "", "walle status "+r.Name, r.Leftovers)
	}
	if r.Hold != nil && r.Hold.Reviewed { // until then the run itself is in the inbox
		id := run.ID(r.Name, r.Hold.N)
		f.all[ConditionID(f.job, event.Held)] = event.Condition{
			Type: event.Held, Run: id, Message: "held until you reconcile run " + id, Next: "walle recovery show " + id, Inbox: true, Quiet: true,
		}
	}
}

// findDelays finds what has kept the job from succeeding for too long.
func (r *Record) findDelays(f findings, j *spec.Job, now time.Time) {
	status := "walle status " + r.Name
	if o := r.Obstacle; o != nil && o.State == Waiting && now.Sub(o.Since) >= patience {
		f.ask(event.Waiting, "", status, fmt.Sprintf("waiting since %s: %s", words.Time(o.Since), o.Detail))
	}
	if r.queuedFor(now) >= patience {
		f.ask(event.Waiting, "", status, "waiting since "+words.Time(r.QueuedAt)+": other runs hold every seat, or its lock")
	}
	if at := r.staleAt(j); !at.IsZero() && !now.Before(at) {
		f.ask(event.Stale, "", status, "no success for over "+words.Duration(j.StaleAfter))
	}
	if at := r.blockedSince(j); !at.IsZero() && now.Sub(at) >= longRun {
		id := r.Live.ID()
		f.ask(event.LongRun, id, "walle logs "+id, fmt.Sprintf("run %s has been going since %s, and no later slot can start", id, words.Time(r.Live.StartedAt)))
	}
	// A busy trigger is refused again as soon as each start is freed: tell it once a day.
	told, ok := r.Raised[ConditionID(r.Name, event.OverBudget)]
	if j.Budget != nil && (r.refused(j, now) || ok && now.Sub(told.Since) < day) {
		f.tell(event.OverBudget, "", status, "a start was refused: "+r.Refusal(j))
	}
}

// blockedSince returns when the live run began to hold up other work of its job.
func (r *Record) blockedSince(j *spec.Job) time.Time {
	if r.Live == nil {
		return time.Time{}
	}
	if t := r.Triggers.first(time.Time{}); t != nil {
		return later(t.At, r.Live.StartedAt)
	}
	slots := r.Slots.of(j)
	if slot := slots.next(r.Live.StartedAt); !slot.IsZero() {
		return slots.dueAt(slot)
	}
	return time.Time{}
}

// Unowned returns the problems that are no job's, such as those of the Settings.
func Unowned(set *spec.Set) []spec.Problem {
	owned := map[spec.Problem]bool{}
	for _, j := range set.Jobs {
		for _, p := range j.Problems {
			owned[p] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(set.Problems), func(p spec.Problem) bool { return owned[p] })
}

// Describe gives problems as a person reads them, each with its hint.
func Describe(problems []spec.Problem) string {
	var lines []string
	for _, p := range problems {
		lines = append(lines, p.Error())
		if p.Hint != "" {
			lines = append(lines, "  hint: "+p.Hint)
		}
	}
	return strings.Join(lines, "\n")
}
