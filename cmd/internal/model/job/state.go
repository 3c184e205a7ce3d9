package job

import (
	"cmp"
	"time"

	"github.com/walle/walle/spec"
)

// A State is a job's health in one word.
type State string

// The states of a job.
const (
	New            State = "new"
	Healthy        State = "healthy"
	Failing        State = "failing"
	Recovering     State = "recovering"
	SelfHealed     State = "self_healed"
	NeedsAttention State = "needs_attention"
	NeedsSetup     State = "needs_setup"
	Waiting        State = "waiting"
	Held           State = "held"
	Unaccepted     State = "unaccepted"
	Disabled       State = "disabled"
	Deprecated     State = "deprecated"
	Invalid        State = "invalid"
)

func (r *Record) state(j *spec.Job, now time.Time) State {
	switch barred := r.barred(j); {
	case barred != "" && barred != Running:
		return State(barred)
	case r.Breaker.Exhausted() || r.Leftovers != "":
		return NeedsAttention
	case r.SetupNeeded() != "":
		return NeedsSetup
	case r.Breaker.Open():
		return Recovering
	case r.Obstacle != nil || r.refused(j, now) || r.queuedFor(now) >= longRun:
		return Waiting
	case r.Breaker.Failures > 0 || r.Triggers.Watch.Errors > 0:
		return Failing
	case now.Sub(r.Breaker.HealedAt) < day:
		return SelfHealed
	case r.Lifetime.OK == 0 || r.LastFailure().N > r.LastSuccess.N:
		return New // nothing has shown it to work since it was added or reset
	}
	return Healthy
}

// SetupNeeded says what the job lacks, or "" if nothing.
func (r *Record) SetupNeeded() string {
	if r.Obstacle != nil && r.Obstacle.State == NeedsSetup {
		return r.Obstacle.Detail
	}
	return cmp.Or(r.Unready, r.Stranded)
}
