// Package budget holds the rules for spending on models: the ceilings of one run,
// and the pool that many jobs share. It touches no disk and no clock.
package budget

import (
	"fmt"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// MaxCost is a run's cost ceiling, and so what it reserves of its pool.
func MaxCost(b spec.Budget) float64 {
	most := b.MaxCostUSD
	for _, limit := range []float64{b.Pool.MaxCostUSDPerDay, b.Pool.MaxCostUSDPerMonth} {
		if limit > 0 {
			most = min(most, limit)
		}
	}
	return most
}

// Crossed returns the ceiling that usage is past, if any. Unknown usage is past none.
func Crossed(b spec.Budget, u run.Usage) (run.Stop, string) {
	switch {
	case u.Tokens != nil && *u.Tokens > b.MaxModelTokens:
		return run.TokenLimit, fmt.Sprintf("it used %d tokens, and max_model_tokens is %d", *u.Tokens, b.MaxModelTokens)
	case u.CostUSD != nil && *u.CostUSD > MaxCost(b):
		return run.CostLimit, fmt.Sprintf("it cost $%.4g, and max_cost_usd is %g", *u.CostUSD, MaxCost(b))
	case u.Actions != nil && *u.Actions > b.MaxActions:
		return run.ActionLimit, fmt.Sprintf("it asked for more than its max_actions of %d", b.MaxActions)
	case u.Turns != nil && b.MaxTurns > 0 && *u.Turns > b.MaxTurns:
		return run.TurnLimit, fmt.Sprintf("it needed more than its max_turns of %d", b.MaxTurns)
	}
	return "", ""
}

// Share returns one of n equal parts of what is left of a budget.
func Share(b spec.Budget, used run.Usage, n int) spec.Budget {
	used = used.Plus(run.Usage{Tokens: new(int64(0)), CostUSD: new(0.0), Actions: new(0), Turns: new(0)})
	b.MaxModelTokens = (b.MaxModelTokens - *used.Tokens) / int64(n)
	b.MaxCostUSD = (MaxCost(b) - *used.CostUSD) / float64(n)
	b.MaxActions = (b.MaxActions - *used.Actions) / n
	if b.MaxTurns > 0 {
		b.MaxTurns = max(1, (b.MaxTurns-*used.Turns)/n) // zero would be no ceiling
	}
	return b
}
