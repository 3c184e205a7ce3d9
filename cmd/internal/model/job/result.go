package job

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state/breaker"
)

// SetupExitCode is EX_CONFIG, with which a job says that it needs setup.
const SetupExitCode = 78

// ErrFenced refuses a result for a run that is no longer the live one.
var ErrFenced = errors.New("the run is no longer the job's live run")

// Claim starts the run that d calls for.
func (r *Record) Claim(j *spec.Job, d Decision, keeper run.Process, marker string, now time.Time) {
	r.LastRun++
	live := run.Run{Job: r.Name, N: r.LastRun, Reason: d.Reason, Work: d.Work, Status: run.Running, StartedAt: now, Keeper: keeper}
	if !d.Work.Slot.IsZero() {
		live.Missed = r.Slots.of(j).start(d.Work.Slot, d.floor)
	}
	if t := d.Work.Trigger; t != nil {
		r.Triggers.take(t.ID)
	}
	if !d.extra {
		r.Breaker = r.Breaker.Reserved(live.ID())
	}
	if d.Reason != run.Manual {
		r.Again, r.Fix.GrantedAt, r.QueuedAt, r.Slots.Owed = nil, time.Time{}, time.Time{}, false
	}
	if d.Work.From > 0 || r.owes(run.Reclaim) { // a person's run has taken the work over
		r.Again = nil
	}
	r.spend(j, now)
	r.Unable, r.Nearest = nil, nil
	r.Live = &Live{Run: live, Marker: marker, Rules: RulesOf(j)}
}

// Progress records how far run n has come.
func (r *Record) Progress(n int, o run.Outcome) error {
	if r.Live == nil || r.Live.N != n {
		return ErrFenced
	}
	r.Live.Outcome = o
	return nil
}

// An Ending is how a run ended, and what the engine saw at that moment.
type Ending struct {
	run.Outcome
	Fingerprint Fingerprint // needed unless it succeeded
	At          time.Time   // when it ended, if that may be well before it is recorded
	Followers   []string    // the jobs that run after this one succeeds
}

// Records reports whether a finished run is what Finish makes of this outcome, by
// which a write whose answer was lost knows its own work.
func Records(done run.Run, o run.Outcome) bool {
	o = o.WithDenials()
	return done.Error == o.Error && (done.Stop == o.Stop || o.Stop == run.Lost && done.Stop == run.Stopped)
}

// Finish applies the end of run n. Observe must follow, to raise or clear the
// job's conditions.
func (r *Record) Finish(n int, end Ending, now time.Time) error {
	if r.Live == nil || r.Live.N != n {
		return ErrFenced
	}
	r.rewind(now, r.Live.Host != "")
	live := *r.Live
	done := live.Run
	done.Outcome, done.FinishedAt, done.Keeper = end.WithDenials(), sooner(end.At, now), run.Process{PID: live.Keeper.PID}
	if live.Cancel && done.Stop == run.Lost {
		done.Stop = run.Stopped
	}
	done.Status = live.Rules.status(done)

	if done.Status == run.Succeeded && len(done.Phases) == 1 && done.Unproven() == 1 && done.Phases[0].Name == "" {
		done.Phases = nil // it says nothing, and every tick would read it twenty times
	}
	told, was := r.told(event.Failing), r.Breaker
	r.Live = nil
	r.count(done, live.Rules.Breaker)
	if done.Failure() {
		r.Fix = Fix{Fingerprint: end.Fingerprint, OutsideAt: r.Fix.OutsideAt}
		r.oweAgain(done, live.Rules)
	} else if r.Breaker.Failures > 0 {
		r.Fix.Fingerprint = end.Fingerprint
	}
	if t := done.Trigger; done.Status == run.NeedsSetup && t != nil && t.Source != run.After {
		r.Triggers.forget(*t)
		r.Note(event.Dropped, done.ID(), "event "+t.ID+" was not served; send it again, or use: walle run "+r.Name+" --from "+done.ID(), now)
	}
	if done.Status == run.Pending { // it goes on when a route can be tried
		r.Again = &Again{Work: done.Work, Reason: run.Reclaim}
		r.Again.From = done.N
	}
	if done.Status == run.NeedsYou && live.Rules.interrupted(done.Outcome) == spec.Hold {
		r.Hold = &Hold{N: done.N}
	}
	r.charge(done, live.Rules.Pool, now)
	r.announce(done, live.Rules.Owner, end.Followers, now)
	switch {
	case done.Status == run.Succeeded && was.Failures > 0:
		r.announceRecovery(done, was, live.Rules.Owner, told, now)
	case r.Breaker.Open() && !was.Open():
		r.Note(event.AutoDisabled, done.ID(), fmt.Sprintf("the breaker opened at failure %d", r.Breaker.Failures), now)
	}
	return nil
}

// interrupted returns the rule of the phase that a run ended in.
func (u Rules) interrupted(o run.Outcome) spec.Interruption {
	if len(u.Interrupted) == 0 {
		return spec.Ask
	}
	return u.Interrupted[min(len(o.Completed()), len(u.Interrupted)-1)]
}

// reclaimable reports whether a lost run can be taken up again without
// repeating work that must not repeat.
func (u Rules) reclaimable(done run.Run) bool {
	betweenPhases := len(u.Interrupted) > 1 && !done.InPhase()
	idleAgent := u.inPrompt(done) && !done.Agent.Acted(len(done.Completed()))
	return done.Stop == run.Lost && (betweenPhases || idleAgent || u.interrupted(done.Outcome) == spec.Rerun)
}

// inPrompt reports whether a run ended in a phase whose tool calls are all on record.
func (u Rules) inPrompt(done run.Run) bool { return slices.Contains(u.Prompts, len(done.Completed())) }

func (u Rules) status(done run.Run) run.Status {
	rule := u.interrupted(done.Outcome)
	cutOff := done.Stop == run.Lost || done.Stop == run.WallLimit || done.Signal != ""
	switch {
	case done.Stop == run.Stopped && done.Agent.Denied() == "":
		return run.Cancelled
	case done.Error == "":
		return run.Succeeded
	case done.Stop == run.Escalated || done.Agent.Denied() != "":
		return run.NeedsYou
	case done.Stop == run.Exited && done.ExitCode != nil && *done.ExitCode == SetupExitCode,
		!cutOff && (done.Verdict() == run.NoLogin || done.Verdict() == run.NoSetup):
		return run.NeedsSetup
	case !cutOff && done.Verdict() == run.NoRoute:
		return run.Pending
	case !cutOff && len(done.Phases) == 0: // it could not start, so nothing is in doubt
		return run.Failed
	case u.reclaimable(done) && done.Reclaims < u.Reclaims:
		return run.Failed
	case u.reclaimable(done), rule == spec.Hold, rule == spec.Ask && cutOff, done.Stop.Ceiling() && u.Ceilings,
		done.Verdict() == run.Uncertain, done.Stop == run.Lost && u.inPrompt(done):
		return run.NeedsYou
	}
	return run.Failed
}

// count moves the tallies and the breaker.
func (r *Record) count(done run.Run, p breaker.Policy) {
	if n := len(r.Recent); n > 0 && r.Recent[n-1].Tail != "" { // history has it
		r.Recent = slices.Clone(r.Recent)
		r.Recent[n-1].Tail = ""
	}
	r.Recent = append(r.Recent, done)
	r.Trim()
	r.Lifetime.add(done)
	if done.Status != run.Cancelled {
		r.Unready = ""
	}
	switch {
	case done.Status == run.Succeeded:
		healed := r.Breaker.Succeeded(done.FinishedAt)
		if done.Reason == run.Manual && r.Breaker.Open() {
			healed = breaker.Breaker{}
		}
		r.reset(sooner(done.StartedAt, done.FinishedAt)) // the clock may have gone back
		r.Breaker, r.LastSuccess = healed, Mark{done.N, done.FinishedAt}
	case done.Failure():
		r.countFailure(done, p)
	default:
		r.Breaker = r.Breaker.Released(p, done.FinishedAt)
		if done.Status == run.NeedsSetup {
			r.Unready = done.Error
		}
	}
}

func (r *Record) countFailure(done run.Run, p breaker.Policy) {
	at := done.FinishedAt
	if done.Stop == run.Lost {
		at = sooner(at, done.StartedAt) // when it died is unknown
	}
	if !r.Breaker.Open() {
		r.Streak = append(r.Streak[max(0, len(r.Streak)-RecentRuns+1):], done.N)
	}
	if r.Breaker = r.Breaker.Failed(p, at); r.Breaker.Open() {
		r.Opened = r.Streak
	}
}

// reset closes the breaker. Work that its cooldown dropped stays dropped.
func (r *Record) reset(now time.Time) {
	if r.Breaker.Failures > 0 {
		end := sooner(now, r.Breaker.Until)
		r.Slots.letGo(sooner(now, end.Add(fresh-time.Nanosecond)))
		r.Triggers.dropAftersBefore(end)
	}
	r.Breaker, r.Fix, r.Again, r.Streak = breaker.Breaker{}, Fix{}, nil, nil
}

// Trim drops old results that history holds durably.
func (r *Record) Trim() {
	for len(r.Recent) > RecentRuns && r.Recent[0].N <= r.Synced {
		r.Recent = slices.Delete(r.Recent, 0, 1)
	}
}

// oweAgain keeps failed work for a reclaim, a retry or a probe.
func (r *Record) oweAgain(done run.Run, u Rules) {
	again := Again{Work: done.Work}
	again.From = 0
	scheduled := !done.Slot.IsZero() || done.Trigger != nil
	switch {
	case done.Status == run.NeedsYou:
		r.Again = nil
		return
	case u.reclaimable(done):
		again.Reason = run.Reclaim
		again.Reclaims++
		again.From = done.From // it may have been lost before it recorded what it took over
		if len(done.Completed()) > 0 || len(done.Agent.All()) > 0 || len(done.Repairs) > 0 {
			again.From = done.N
		}
	case !scheduled:
		return
	case done.Stop != run.Lost && done.Retries < u.Retries:
		again.Reason = run.Retry
		again.Retries++
	}
	r.Again = &again
}
