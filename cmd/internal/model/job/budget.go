package job

import (
	"slices"
	"time"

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
