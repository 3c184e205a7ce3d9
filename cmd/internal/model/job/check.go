package job

import (
	"fmt"
	"time"

	"github.com/walle/walle/cmd/internal/model/place"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// An Obstacle is an unmet requirement, or something to wait for. Neither is a failure.
type Obstacle struct {
	State  State     `json:"state"` // NeedsSetup or Waiting
	Cause  Cause     `json:"cause,omitempty"`
	Detail string    `json:"detail"`
	Since  time.Time `json:"since"`
	Host   string    `json:"host,omitempty"` // in a fleet, where it was found
}

// A Cause is what a job waits for, if not its `when`.
type Cause string

// The causes.
const (
	NoRoute   Cause = "no_route"
	EmptyPool Cause = "empty_pool"
)

// Reason is why the obstacle keeps a job from running.
func (o Obstacle) Reason() run.Reason {
	if o.Cause == EmptyPool {
		return OverBudget
	}
	return run.Reason(o.State)
}

// Checks says which of a job's preconditions to test. When stands for all that it may wait for.
type Checks struct{ Requires, When bool }

// Any reports whether there is anything to test.
func (c Checks) Any() bool { return c.Requires || c.When }

// AllChecks returns the preconditions that a job has.
func AllChecks(j *spec.Job) Checks {
	return Checks{requirements(j) != "", !j.When.IsZero() || j.Agent != nil}
}

// requirements identifies what a job requires, and is empty if nothing.
func requirements(j *spec.Job) string {
	q := j.Requires
	if j.EnvFile == "" && len(q.Commands)+len(q.Env)+len(q.Files) == 0 && q.Check.IsZero() && q.Expires.IsZero() {
		return ""
	}
	return Digest(fmt.Sprint(place.Of(j).Path(j.EnvFile), " ", place.Of(j).Requires(q)))
}

// NeedsCheck returns what a tick must test before it can Decide. That is
// everything when work is due, and while the job is failing, since a check that
// starts to pass is a sign of a fix. Requirements are also tested when they are
// new or unmet, so that a person hears of them before the slot.
func (r *Record) NeedsCheck(j *spec.Job, now time.Time) Checks {
	if r.barred(j) != "" || r.Aside != "" {
		return Checks{}
	}
	all := AllChecks(j)
	if !all.Any() || r.Breaker.Failures > 0 || r.work(j, now).Run {
		return all
	}
	unmet := r.Obstacle != nil && r.Obstacle.State == NeedsSetup
	return Checks{Requires: all.Requires && (unmet || r.Checked != requirements(j))}
}

// Check records what the checks found: an obstacle, or nil.
func (r *Record) Check(j *spec.Job, found *Obstacle, now time.Time) {
	was := r.Obstacle
	r.Checked, r.Obstacle = requirements(j), nil
	if found != nil {
		o := *found
		o.Since = now
		if was != nil && was.State == o.State {
			o.Since = was.Since
			if o.State == Waiting && o.Cause == "" && was.Cause == "" {
				o = *was // rechecked each tick, so new wording is not worth a write
			}
		}
		r.Obstacle, r.QueuedAt = &o, time.Time{}
		r.Slots.Owed = o.State == Waiting && r.barred(j) == "" && r.work(j, now).Run
	} else if was != nil && r.Breaker.Failures > 0 {
		r.Fix.Unblocked = true
		r.Fix.observe(r.Fix.Fingerprint, now)
	}
	r.review(j, now)
}

// Owe keeps work that is due now from expiring while it waits for a keeper.
func (r *Record) Owe(j *spec.Job, now time.Time) {
	if Decide(j, r, now).Run {
		r.Slots.Owed = true
	}
}

// Queue records that work which was due at seenAt has no seat or lock.
func (r *Record) Queue(j *spec.Job, seenAt, now time.Time) {
	if r.Owe(j, seenAt); r.Slots.Owed && r.QueuedAt.IsZero() {
		r.QueuedAt = now
	}
}
