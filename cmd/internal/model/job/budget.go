package job

import (
	"fmt"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// rollingDay is a minute short, so that a job whose schedule uses exactly its
// allowance is not refused because today's tick came a moment sooner.
const rollingDay = day - time.Minute

// StartsToday counts the starts in the rolling day that ends now.
func (r *Record) StartsToday(now time.Time) int {
	n := 0
	for _, t := range r.Starts {
		if now.Sub(t) < rollingDay {
			n++
		}
	}
	return n
}

func (r *Record) overBudget(j *spec.Job, now time.Time) bool {
	return j.Budget != nil && r.StartsToday(now) >= j.Budget.MaxRunsPerDay
}

// budgetFreesAt returns when a job that is over its budget may start again.
func (r *Record) budgetFreesAt(j *spec.Job) time.Time {
	return r.Starts[len(r.Starts)-j.Budget.MaxRunsPerDay].Add(rollingDay)
}

func (r *Record) spend(j *spec.Job, now time.Time) {
	if j.Budget != nil {
		r.Starts = append(slices.DeleteFunc(r.Starts, func(t time.Time) bool { return now.Sub(t) >= rollingDay }), now)
	}
}

// charge posts what a run cost its pool. Every launch is on record before it starts.
func (r *Record) charge(done run.Run, pool string, now time.Time) {
	if pool == "" {
		return
	}
	c := event.Charge{Pool: pool, Complete: true}
	if a := done.Agent; a != nil {
		if c.USD, c.Complete = run.Cost(a.Attempts); a.Delegated.CostUSD != nil {
			c.USD += *a.Delegated.CostUSD
		}
	}
	r.Post(event.Owner{Job: r.Name}, event.Event{Notice: event.Notice{Type: event.Charged, Run: done.ID()}, Charge: &c}, now)
}

// Refusal says why a job is over its budget.
func (r *Record) Refusal(j *spec.Job) string {
	if r.Obstacle != nil && r.Obstacle.Cause == EmptyPool {
		return r.Obstacle.Detail
	}
	return fmt.Sprintf("it has used its max_runs_per_day of %d", j.Budget.MaxRunsPerDay)
}
