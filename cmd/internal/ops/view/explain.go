package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/setup/pack"
	"github.com/walle/walle/spec"
)

// An Explanation answers "why did it not run, and what happens next?".
type Explanation struct {
	Why  string  `json:"why"`
	Then string  `json:"then"`
	Fix  *string `json:"fix"` // a command

	Next string `json:"-"` // Then, cut down for a table
	Note string `json:"-"` // the one thing most worth knowing, for a table
}

type explainer struct {
	j        *spec.Job
	r        *job.Record
	v        Job
	now      time.Time
	lost     bool
	asked    bool // a person's run waits for a seat
	incident bool // its last run waits in the inbox
}

func (x explainer) explain() Explanation {
	e := Explanation{Then: x.then(), Next: x.next(), Note: gist(Or(x.v.LastError))}
	if len(x.r.LastFailure().Repairs) > 0 { // a fix gives its cause first, and ends on the path of its report
		e.Note, _, _ = strings.Cut(Or(x.v.LastError), "\n")
	}
	fix := ""
	switch x.v.Reason {
	case job.IsInvalid, job.IsDeprecated, job.IsDisabled, job.IsHeld, job.IsUnaccepted:
		fix = x.barred(&e)
	case job.Running:
		fix = x.running(&e)
	case job.IsNeedsSetup, job.IsWaiting, job.OverBudget, job.Queued:
		fix = x.delayed(&e)
	case job.Backoff, job.AutoDisabled, job.Exhausted:
		fix = x.cooling(&e)
	default:
		fix = x.scheduled(&e)
	}
	if !x.r.Fix.GrantedAt.IsZero() && x.v.NextRunAt.After(x.now) {
		e.Then += "; walle has seen that something changed, but starts this job only in its slots"
	}
	if x.incident && x.r.Live == nil && x.r.Damage == nil && x.r.Hold == nil {
		e.Why, fix = "run "+x.r.Last().ID()+" needs you; "+e.Why, "walle recovery show "+x.r.Last().ID()
	}
	if refused, ok := x.r.Raised[job.ConditionID(x.j.Name, event.OverBudget)]; ok && x.v.Reason != job.OverBudget {
		e.Why += "; " + words.Relative(refused.Since, x.now) + ", " + refused.Message
	}
	if stale, ok := x.r.Raised[job.ConditionID(x.j.Name, event.Stale)]; ok {
		e.Why += "; it has had " + stale.Message
		if e.Note == "" {
			e.Note = stale.Message
		}
	}
	if to := x.j.Notify.Channels; to != nil && len(to) == 0 && x.r.Breaker.Failures > 0 {
		e.Why += "; nobody is alerted, as its `notify` names no channel"
	}
	e.Fix = Maybe(fix)
	return e
}

func (x explainer) barred(e *Explanation) (fix string) {
	name := x.j.Name
	e.Next = "–"
	switch {
	case x.v.Reason == job.IsInvalid:
		e.Why, e.Then, e.Note = "its recipe is invalid", "it runs again once the recipe is mended", x.j.Problems[0].Message
		return "walle validate"
	case x.v.Reason == job.IsDeprecated:
		e.Why, e.Then, e.Note = "it is deprecated: "+x.j.Deprecated, "it stays off until `deprecated` is taken out of its recipe", x.j.Deprecated
		return ""
	case !x.j.Enabled:
		e.Why, e.Then, e.Note = "its recipe says `enabled: false`", "it stays off until that is taken out of "+x.j.File, ""
		return ""
	case x.r.Disabled:
		e.Why, e.Then, e.Note = "a person disabled it", "it stays off until it is enabled", ""
		return "walle enable " + name
	case x.r.WithCron && x.r.CronDoubt != "":
		e.Why, e.Note = "cron may still run the line that it was imported from; "+x.r.CronDoubt, "cron may still run it"
		e.Then = "it stays off until `crontab -l` shows that line gone; if you know that it is, `walle enable " + name + "`"
		return ""
	case x.r.WithCron:
		e.Why, e.Then, e.Note = "cron still runs the line that it was imported from", "it starts once that line is out of the crontab", "cron still runs it"
		return "walle install --replace-imported"
	case x.r.Damage != nil:
		e.Why, e.Then = "its record is damaged, and it is not a job to restart on a guess", "it does not run until the record is rebuilt from its history"
		return "walle doctor --repair restore_state"
	case x.r.Hold != nil:
		id := run.ID(name, x.r.Hold.N)
		e.Why, e.Then = "it is held, since run "+id+" may have done part of its work", "it does not run until you reconcile run "+id
		return "walle recovery show " + id
	}
	e.Why, e.Then, e.Note = x.r.Unaccepted, "it does not run until you accept it", x.r.Unaccepted
	if p := pack.Pack(x.j.Pack); p != "" {
		if _, err := p.Verify(); err != nil { // accept would refuse it
			e.Then = "it does not run until its pack is as pinned, and it is accepted"
			return "walle pack update " + p.Name()
		}
	}
	return "walle accept " + name
}

func (x explainer) running(e *Explanation) (fix string) {
	live := x.r.Live
	switch {
	case live == nil:
		e.Why, e.Then, e.Note, e.Next = x.r.Leftovers, "it runs again once that process is gone", "an earlier run's process is still alive", "–"
		return ""
	case x.lost:
		e.Why, e.Then = "run "+live.ID()+" has lost its keeper", "the next tick ends what is left of it and records the loss"
		e.Note, e.Next = e.Why, "–"
		return "walle tick"
	}
	if x.v.Paused {
		e.Why, e.Then, e.Next = "run "+live.ID()+" is paused, and its max_wall_s goes on counting", "it goes on when it is resumed", "paused"
		return "walle agent resume " + x.j.Name
	}
	took := words.About(x.now.Sub(live.StartedAt))
	e.Why, e.Next = fmt.Sprintf("run %s has been going for %s, and a job has one run at a time", live.ID(), took), "running "+took
	if live.Host != "" {
		e.Why, e.Next = strings.Replace(e.Why, " going ", " going on "+live.Host+" ", 1), e.Next+" on "+live.Host
	}
	e.Then = "once it ends, " + e.Then
	return "walle logs " + live.ID() + " -f"
}

func (x explainer) delayed(e *Explanation) (fix string) {
	switch {
	case x.asked:
		e.Why, e.Then, e.Next = "a run that a person asked for is waiting, as other runs hold every seat or its lock", "it starts when one is free", "queued"
		return "walle cancel " + x.j.Name
	case x.v.Reason == job.Queued:
		e.Why, e.Then, e.Next = "it is due, but other runs hold every seat or its lock", "it starts when one is free, longest-waiting first", "queued"
	case x.v.Reason == job.OverBudget:
		e.Why = x.r.Refusal(x.j)
		e.Note = e.Why
		return "walle report budgets"
	case x.v.Reason == job.IsWaiting && x.r.Obstacle.Cause == job.NoRoute:
		e.Why, e.Then, e.Next, e.Note = x.r.Obstacle.Detail, "it runs when a route is due its probe", "–", gist(x.r.Obstacle.Detail)
		return "walle agent providers"
	case x.v.Reason == job.IsWaiting:
		e.Why, e.Then, e.Next = x.r.Obstacle.Detail, "every tick checks again, and it runs when `when` passes", "–"
		e.Note = gist(e.Why)
	case x.r.Obstacle != nil:
		e.Why, e.Then, e.Next = "something that it requires is missing", "every tick checks again, and it resumes once that is in place", "–"
		e.Note, _, _ = strings.Cut(x.r.Obstacle.Detail, "\n")
		return x.recheck()
	default:
		e.Why = "its last run said that it needs setup"
		return x.recheck()
	}
	return ""
}

// recheck is the command that tries a job once its setup is done. Only a probe
// gets past the circuits that an expired login has opened.
func (x explainer) recheck() string {
	if x.j.Agent != nil {
		return "walle probe " + x.j.Name
	}
	return "walle run " + x.j.Name
}

func (x explainer) cooling(e *Explanation) (fix string) {
	b := x.r.Breaker
	failures := words.Count(b.Failures, "failure") + " in a row"
	switch {
	case x.v.Reason == job.Backoff:
		e.Why = fmt.Sprintf("it is backing off after %s; %d open its breaker", failures, x.j.Breaker.Failures)
	case x.r.HealOff:
		e.Why, e.Then = "its breaker is open after "+failures, "it stays open, because WALLE_SKILL_SELF_HEAL is 0"
	case b.Stopped() && x.r.Fix.GrantedAt.IsZero():
		e.Then = "it is probed again when its recipe, script or env_file changes, or when you ask"
		e.Why = fmt.Sprintf("it has stopped after %s, and %s", failures, words.Count(b.Probes, "failed probe"))
	default:
		e.Why = "its breaker is open after " + failures
		e.Then, e.Next = x.probe()+": "+e.Then+"; a success closes the breaker", x.probe()+" "+x.next()
	}
	return "walle probe " + x.j.Name
}

func (x explainer) probe() string {
	switch b, of := x.r.Breaker, len(x.j.Breaker.Probes); {
	case !x.r.Fix.GrantedAt.IsZero() && !b.Ready(x.v.NextRunAt.Time):
		return "extra probe"
	case b.Probes < of:
		return fmt.Sprintf("probe %d/%d", b.Probes+1, of)
	}
	return "probe"
}

func (x explainer) scheduled(e *Explanation) (fix string) {
	switch {
	case x.v.Reason != job.NotDue:
		e.Why = "it is due, and waits for the next tick"
		fix = "walle tick"
	case x.r.Triggers.Watch.Errors > 0:
		e.Why, e.Then = "its trigger cannot be read", "walle keeps looking, and "+e.Then
	case x.r.Breaker.Failures > 0:
		e.Why, fix = "it has had "+words.Count(x.r.Breaker.Failures, "failure")+" in a row, and is not due again yet", "walle probe "+x.j.Name
	case x.j.Schedule.IsZero():
		e.Why = "nothing has asked for a run"
	default:
		e.Why = "it is not due"
	}
	if slot, ran := x.r.Slots.RanAhead(x.j, x.now); ran {
		e.Why += "; its slot at " + words.Time(slot) + " has already run, under --now or a clock that was ahead"
	}
	if x.v.State == job.SelfHealed {
		e.Note = "recovered by itself " + words.Relative(x.r.Breaker.HealedAt, x.now)
	}
	return fix
}

func (x explainer) then() string {
	switch at := x.v.NextRunAt.Time; {
	case at.After(x.now):
		return fmt.Sprintf("it runs %s, at %s", words.Relative(at, x.now), words.Local(at, x.j.Schedule.Zone()))
	case !at.IsZero():
		return "it runs at the next tick"
	case x.j.Schedule.AtBoot():
		return "it runs at the first tick after this machine next boots"
	case x.j.After != "":
		return "it runs when " + x.j.After + " next succeeds"
	case x.j.Trigger != nil:
		return "it runs on its trigger's next event"
	}
	return "it runs only when you ask, with `walle run " + x.j.Name + "`"
}

func (x explainer) next() string {
	switch at := x.v.NextRunAt.Time; {
	case !at.IsZero():
		return words.Relative(at, x.now)
	case x.r.Breaker.Stopped() || x.r.HealOff:
		return "–"
	case x.j.Schedule.AtBoot():
		return "at boot"
	case x.j.After != "":
		return "after " + x.j.After
	case x.j.Trigger != nil:
		return "on trigger"
	}
	return "by command"
}

// gist is the line of an error that most often says what went wrong: the last.
func gist(message string) string {
	return strings.TrimSpace(message[strings.LastIndexByte(message, '\n')+1:])
}
