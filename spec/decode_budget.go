package spec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/spec/internal/document"
)

const defaultWall = 30 * time.Minute

// ceilings are a Budget with its max_wall_s.
type ceilings struct {
	Budget
	wall time.Duration // 0 if it is left to the job's timeout
}

func decodeBudget(n *node) ceilings {
	return ceilings{
		wall: time.Duration(number[int64](n.Get("max_wall_s"), 0)) * time.Second,
		Budget: Budget{
			MaxModelTokens: number[int64](n.Get("max_model_tokens"), 200_000),
			MaxCostUSD:     number(n.Get("max_cost_usd"), 25.0),
			MaxActions:     number(n.Get("max_actions"), 100),
			MaxRunsPerDay:  number(n.Get("max_runs_per_day"), 24),
			MaxRetries:     number(n.Get("max_retries"), 1),
			MaxTurns:       number(n.Get("max_turns"), 0),
			Pool: Pool{
				MaxCostUSDPerDay:   number(n.Get("pool").Get("max_cost_usd_per_day"), 0.0),
				MaxCostUSDPerMonth: number(n.Get("pool").Get("max_cost_usd_per_month"), 0.0),
			},
		},
	}
}

// limit gives an Automation its Budget and settles its Timeout.
func (f *folder) limit(d decoder, j *draft) {
	own, timeout := d.root.Get("budget"), d.root.Get("timeout")
	c := f.ceilings(d, own)
	j.Budget = &c.Budget
	ownWall := own != nil && c.wall != 0
	switch {
	case timeout == nil:
		// A timeout from the defaults may lower a shared ceiling, and never raises one.
		inherited := f.defaults.Get("timeout") != nil && j.Timeout != 0
		if !inherited || ownWall && c.Name == "" || c.wall != 0 && c.wall < j.Timeout {
			j.Timeout = cmp.Or(c.wall, defaultWall)
		}
	case j.Timeout == 0:
		d.fail(timeout, " cannot be none for an Automation", "give the longest that a run may last, such as 2h")
	case ownWall && c.Name == "" && j.Timeout != c.wall:
		d.fail(timeout, " and budget.max_wall_s are the same limit, but differ", "keep only one of them")
	case ownWall && j.Timeout > c.wall:
		d.fail(timeout, fmt.Sprintf(" is above the max_wall_s of Budget %q, which is %.0f", c.Name, c.wall.Seconds()),
			"lower the timeout, or raise max_wall_s in the Budget")
	}
}

// ceilings resolves a job's `budget`, or else that of the defaults.
func (f *folder) ceilings(d decoder, own *node) ceilings {
	n := cmp.Or(own, f.defaults.Get("budget"))
	if !n.Is(document.Scalar) {
		return decodeBudget(n)
	}
	at, subject := own, ": "
	if own == nil {
		at, subject = d.root, "the budget in the Settings' defaults: "
	}
	wanted := n.Text()
	if own != nil {
		wanted = d.qualify(wanted)
	}
	claimants := f.budgets[wanted]
	if own != nil && d.packed() && (len(claimants) == 0 || claimants[0].pack != d.pack) {
		d.fail(own, ": the pack has no Budget named "+document.Quote(n.Text()), "add a `kind: Budget` recipe of that name to it, or write its keys inline")
		return decodeBudget(nil)
	}
	if len(claimants) == 0 {
		d.fail(at, subject+"there is no Budget named "+document.Quote(n.Text()),
			name.Hint(n.Text(), slices.Sorted(maps.Keys(f.budgets)), "add a `kind: Budget` recipe of that name, or write its keys inline"))
		return decodeBudget(nil)
	}
	if r := claimants[len(claimants)-1]; len(r.problems) > 0 {
		d.fail(at, fmt.Sprintf("%sBudget %q is invalid", subject, r.name), "fix "+r.problems[0].Error())
		return decodeBudget(nil)
	}
	c := decodeBudget(claimants[0].root)
	c.Name, c.wall = wanted, cmp.Or(c.wall, defaultWall)
	return c
}

func (d decoder) checkRunsPerDay(j *draft) {
	if runs := runsPerDay(j.Schedule); runs > j.Budget.MaxRunsPerDay {
		d.fail(d.root.Get("schedule"),
			fmt.Sprintf(" starts %d runs in a day, but max_runs_per_day is %d", runs, j.Budget.MaxRunsPerDay),
			fmt.Sprintf("run it less often, or give its budget `max_runs_per_day: %d`", runs))
	}
}

// runsPerDay counts the slots in 24 hours from the first of a day. Every day
// on which a cron schedule fires is alike, once UTC has taken daylight saving
// out of it.
func runsPerDay(s Schedule) int {
	utc, err := ParseSchedule(s.String(), "UTC")
	if err != nil {
		return 0
	}
	start := utc.Next(time.Unix(-1, 0)).Add(-time.Nanosecond)
	return utc.Count(start, start.Add(24*time.Hour))
}
