package main

import (
	"fmt"
	"math"
	"strconv"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func reportCommand() command {
	return command{
		name: "report", summary: "list budgets, permissions or metrics", example: "walle report permissions",
		subs: []command{
			{name: "budgets", summary: "show each job's limits beside its usage", example: "walle report budgets", json: true, run: onSite(reportBudgets)},
			{name: "permissions", summary: "list authority by job and target", example: "walle report permissions", json: true, run: onSite(reportPermissions)},
			reportMetricsCommand(),
		},
	}
}

func reportBudgets(c *call, s *site.Site) error {
	v := view.BudgetsOf(s)
	return show(c, v, func(p *page) {
		if len(v.Budgets) == 0 {
			p.line("No job has a budget.")
			return
		}
		var t table
		t.row("JOB", "BUDGET", "RUNS IN 24H", "WALL (S)", "TOKENS", "COST ($)", "ACTIONS")
		for _, b := range v.Budgets {
			name := "inline"
			if b.Budget != nil {
				name = *b.Budget
			}
			tokens, cost, actions := "–", "–", "–"
			if b.UsesModels {
				tokens, cost, actions = usedOf(b.Used.Tokens, b.Limits.ModelTokens), usedOf(b.Used.CostUSD, b.Limits.CostUSD), usedOf(b.Used.Actions, b.Limits.Actions)
			}
			t.row(b.Job, name, usedOf(&b.Used.RunsToday, b.Limits.RunsPerDay), usedOf(b.Used.WallS, b.Limits.WallS), tokens, cost, actions)
		}
		t.write(p)
		p.line("\nUsage is the most that any recent run took; ? is unknown, and – is for a job that uses no model.")
		for _, pool := range v.Pools {
			if pool.SpentUSD == nil {
				p.line("pool %s, %s: its record cannot be read", pool.Budget, pool.Period)
			} else {
				p.line("pool %s, %s: $%.2f spent and $%.2f reserved of $%g", pool.Budget, pool.Period, *pool.SpentUSD, *pool.ReservedUSD, pool.CapUSD)
			}
		}
	})
}

func usedOf[N int | int64 | float64](used *N, limit N) string {
	if used == nil {
		return fmt.Sprint("? / ", limit)
	}
	return fmt.Sprint(strconv.FormatFloat(math.Round(float64(*used)*1e4)/1e4, 'f', -1, 64), " / ", limit)
}

func reportPermissions(c *call, s *site.Site) error {
	v := view.PermissionsOf(s)
	return show(c, v, func(p *page) {
		var t table
		t.row("JOB", "SURFACE", "TARGET", "ENFORCEMENT", "ACCEPTANCE")
		for _, g := range v.Grants {
			t.row(g.Job, g.Surface, g.Target, g.Held(), word(p, g.Acceptance))
		}
		if t.write(p); len(v.Packs) > 0 {
			p.line("\nTrusting a pack's publisher accepts none of its jobs, and accepting one trusts nobody.")
			writePacks(p, v.Packs)
		}
	})
}
