package view

import (
	"cmp"
	"slices"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
)

// Budgets is each budgeted job's limits beside its usage.
type Budgets struct {
	Budgets []Budget `json:"budgets"`
	Pools   []Pool   `json:"pools"`
}

// A Pool is what the jobs that name a Budget have spent of one day's or month's cap.
type Pool struct {
	Budget      string   `json:"budget"`
	Period      string   `json:"period"`
	CapUSD      float64  `json:"cap_usd"`
	SpentUSD    *float64 `json:"spent_usd"`
	ReservedUSD *float64 `json:"reserved_usd"`
}

// A Budget is one job's ceilings, and how near it has come to them.
type Budget struct {
	Job        string  `json:"job"`
	Budget     *string `json:"budget"`      // null if written inline
	UsesModels bool    `json:"uses_models"` // if not, only starts and time count
	Limits     Limits  `json:"limits"`
	Used       Used    `json:"used"`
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
	v := Budgets{Budgets: []Budget{}, Pools: []Pool{}}
	s, _ = s.Preloaded() // what cannot be read is unknown
	for _, j := range s.Set.Jobs {
		b := j.Budget
		if len(j.Problems) > 0 || b == nil {
			continue
		}
		if job.Pooled(j) && !slices.ContainsFunc(v.Pools, func(p Pool) bool { return p.Budget == b.Name }) {
			v.Pools = append(v.Pools, poolsOf(s, *b)...)
		}
		v.Budgets = append(v.Budgets, budgetOf(s, j))
	}
	return v
}

func budgetOf(s *site.Site, j *spec.Job) Budget {
	b := j.Budget
	r, _ := s.Record(j.Name) // a job with no record has used nothing
	used := Used{RunsToday: r.StartsToday(s.Clock.Now())}
	for _, past := range r.Latest() {
		if took, known := past.Duration(); known {
			used.WallS = most(used.WallS, new(took.Seconds()))
		}
		u := past.Agent.Usage()
		used.Usage = Usage{
			most(used.Tokens, u.Tokens), most(used.CachedTokens, u.CachedTokens), most(used.CostUSD, u.CostUSD),
			most(used.Actions, u.Actions), most(used.Turns, u.Turns), used.Incomplete || u.Incomplete,
		}
	}
	limits := Limits{j.Timeout.Seconds(), b.MaxModelTokens, b.MaxCostUSD, b.MaxActions, b.MaxRunsPerDay, b.MaxRetries, b.MaxTurns}
	return Budget{j.Name, Maybe(b.Name), j.Agent != nil, limits, used}
}

func poolsOf(s *site.Site, b spec.Budget) (all []Pool) {
	pool, err := s.Pool(b)
	for _, period := range pool.Periods(s.Today(s.Set.Settings)) {
		p := Pool{Budget: b.Name, Period: period.Name, CapUSD: period.Cap}
		if err == nil {
			p.SpentUSD, p.ReservedUSD = &period.Spent, &period.Reserved
		}
		all = append(all, p)
	}
	return all
}

// most returns the greater of what is known.
func most[N cmp.Ordered](a, b *N) *N {
	if a == nil || b != nil && *b > *a {
		return b
	}
	return a
}
