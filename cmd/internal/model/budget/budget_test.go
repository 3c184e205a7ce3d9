package budget

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

func TestCrossed(t *testing.T) {
	b := spec.Budget{MaxModelTokens: 100, MaxCostUSD: 2, MaxActions: 3, MaxTurns: 4}
	uncapped, pooled := b, b
	uncapped.MaxTurns, pooled.Pool.MaxCostUSDPerDay = 0, 1
	for name, c := range map[string]struct {
		budget spec.Budget
		usage  run.Usage
		want   run.Stop
	}{
		"unknown":            {b, run.Usage{Incomplete: true}, ""},
		"at every limit":     {b, run.Usage{Tokens: new(int64(100)), CostUSD: new(2.0), Actions: new(3), Turns: new(4)}, ""},
		"cache reads":        {b, run.Usage{CachedTokens: new(int64(101))}, ""},
		"tokens":             {b, run.Usage{Tokens: new(int64(101))}, run.TokenLimit},
		"cost":               {b, run.Usage{CostUSD: new(2.01)}, run.CostLimit},
		"actions":            {b, run.Usage{Actions: new(4)}, run.ActionLimit},
		"turns":              {b, run.Usage{Turns: new(5)}, run.TurnLimit},
		"no turn cap":        {uncapped, run.Usage{Turns: new(5000)}, ""},
		"more than its pool": {pooled, run.Usage{CostUSD: new(1.5)}, run.CostLimit},
	} {
		if got, why := Crossed(c.budget, c.usage); got != c.want || (why == "") != (got == "") {
			t.Errorf("%s: got %q (%s), want %q", name, got, why, c.want)
		}
	}
}

func shared(perRun, perDay, perMonth float64) spec.Budget {
	return spec.Budget{Name: "shared", MaxCostUSD: perRun, Pool: spec.Pool{MaxCostUSDPerDay: perDay, MaxCostUSDPerMonth: perMonth}}
}

func TestReservationsFillAPoolExactly(t *testing.T) {
	var p Pool
	for i, fits := range []bool{true, true, true, false} { // 3 × 0.1 is a little over 0.3 in binary
		if refusal := p.Reserve(shared(0.1, 0.3, 0), fmt.Sprint("a.", i), "2027-01-04"); (refusal == "") != fits {
			t.Errorf("reservation %d: refusal is %q", i, refusal)
		}
	}
	if refusal := p.Reserve(shared(0.1, 0.3, 0), "a.0", "2027-01-04"); refusal != "" {
		t.Errorf("a claim that is tried again reserved twice: %s", refusal)
	}
}

func TestSettle(t *testing.T) {
	for _, c := range []struct {
		usd      float64
		complete bool
		want     float64
	}{{1, true, 1}, {0, true, 0}, {7, true, 7}, {1, false, 5}, {7, false, 7}} {
		var p Pool
		p.Reserve(shared(5, 100, 0), "a.1", "2027-01-31")
		p.Settle("a.1", c.usd, c.complete)
		p.Settle("a.1", c.usd, c.complete)
		if got := p.Periods("2027-01-31")[0]; got.Spent != c.want || got.Reserved != 0 {
			t.Errorf("%+v: the day is %+v", c, got)
		}
	}
}

func TestEachThresholdIsToldOncePerPeriod(t *testing.T) {
	var p Pool
	var told []string
	for _, day := range []string{"01-30", "01-30", "01-30", "01-30", "01-30", "01-31", "01-31", "02-01"} {
		if refusal := p.Reserve(shared(2, 10, 14), "a.1", "2027-"+day); refusal != "" {
			t.Fatal(refusal)
		}
		told = append(told, p.Settle("a.1", 2, true)...)
	}
	want := []string{
		"80% of its $10 for 2027-01-30: $8.00 is spent", "100% of its $10 for 2027-01-30: $10.00 is spent",
		"80% of its $14 for 2027-01: $12.00 is spent", "100% of its $14 for 2027-01: $14.00 is spent",
	}
	if !slices.Equal(told, want) {
		t.Errorf("told %q", told)
	}
}

func TestAPoolDoesNotGrowWithTime(t *testing.T) {
	var p Pool
	day := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for ; day.Year() == 2027; day = day.AddDate(0, 0, 1) {
		p.Reserve(shared(1, 1, 100), "a.1", Day(day))
		p.Settle("a.1", 1, true)
	}
	if month := p.Periods("2027-12-31")[1]; month.Spent != 31 || len(p.Spent) > keptDays || len(p.Told) > 3*keptDays {
		t.Errorf("December is %+v, with %d days and %d thresholds kept", month, len(p.Spent), len(p.Told))
	}
}
