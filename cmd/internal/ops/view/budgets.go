package view

import (
	"github.com/walle/walle/cmd/internal/ops/site"
)

// Budgets is each budgeted job's limits beside its usage.
type Budgets struct {
	Budgets []Budget `json:"budgets"`
}

// A Budget is one job's ceilings, and how near it has come to them.
type Budget struct {
	Job    string  `json:"job"`
	Budget *string `json:"budget"` // null if written inline
	Limits Limits  `json:"limits"`
	Used   Used    `json:"used"`
}

// Limits are a budget's seven keys.
type Limits struct {
	WallS       float64 `json:"max_wall_s"`
	ModelTokens int64   `json:"max_model_tokens"`
	CostUSD     float64 `json:"max_cost_usd"`
	Actions     int     `json:"max_actions"`
	RunsPerDay  int     `json:"max_runs_per_day"`
	Retries     int     `json:"max_retries"`
	Turns       int     `json:"max_turns"`
}

// Used is the starts of the rolling day, and the most that any recent run took.
type Used struct {
	RunsToday int      `json:"runs_today"`
	WallS     *float64 `json:"wall_s"`
	Usage
}

// BudgetsOf returns the budget of every valid job that has one.
func BudgetsOf(s *site.Site) Budgets {
	v := Budgets{Budgets: []Budget{}}
	for _, j := range s.Set.Jobs {
		b := j.Budget
		if len(j.Problems) > 0 || b == nil {
			continue
		}
		r, _ := s.Record(j.Name) // a job with no record has used nothing
		used := Used{RunsToday: r.StartsToday(s.Clock.Now())}
		for _, past := range r.Latest() {
			if took, known := past.Duration(); known {
				used.WallS = new(max(Or(used.WallS), took.Seconds()))
			}
		}
		limits := Limits{j.Timeout.Seconds(), b.MaxModelTokens, b.MaxCostUSD, b.MaxActions, b.MaxRunsPerDay, b.MaxRetries, b.MaxTurns}
		v.Budgets = append(v.Budgets, Budget{j.Name, Maybe(b.Name), limits, used})
	}
	return v
}
