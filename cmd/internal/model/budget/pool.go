package budget

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/spec"
)

// keptDays is enough for this month and the last.
const keptDays = 62

// A Pool is what the jobs that name one Budget have spent and reserved.
type Pool struct {
	Caps     spec.Pool              `json:"caps"`
	Spent    map[string]float64     `json:"spent,omitempty"`    // by day, as 2006-01-02
	Reserved map[string]Reservation `json:"reserved,omitempty"` // by run id
	Told     []string               `json:"told,omitempty"`     // the thresholds that have alerted, each with its period
}

// A Reservation is the most that a live run may cost, on the day that it started.
type Reservation struct {
	Day string  `json:"day"`
	USD float64 `json:"usd"`
}

// A Period is a day or a month that has a cap.
type Period struct {
	Name            string // a prefix of its days
	Cap             float64
	Spent, Reserved float64
}

// Day names the day that now is in, in its own zone.
func Day(now time.Time) string { return now.Format(time.DateOnly) }

// Periods returns the capped periods that a day is in.
func (p *Pool) Periods(day string) []Period {
	periods := slices.DeleteFunc([]Period{
		{Name: day, Cap: p.Caps.MaxCostUSDPerDay}, {Name: day[:len("2006-01")], Cap: p.Caps.MaxCostUSDPerMonth},
	}, func(period Period) bool { return period.Cap == 0 })
	for i := range periods {
		for _, d := range slices.Sorted(maps.Keys(p.Spent)) {
			if strings.HasPrefix(d, periods[i].Name) {
				periods[i].Spent += p.Spent[d]
			}
		}
		for _, r := range p.Reserved {
			if strings.HasPrefix(r.Day, periods[i].Name) {
				periods[i].Reserved += r.USD
			}
		}
	}
	return periods
}

// Refusal says why a run of b cannot start on a day, or "" if it can.
func (p *Pool) Refusal(b spec.Budget, day string) string {
	const rounding = 1e-9
	p.Caps = b.Pool
	need := p.need(b, day)
	for _, period := range p.Periods(day) {
		if period.Spent+period.Reserved+need > period.Cap+rounding {
			return fmt.Sprintf("the pool of %s has spent $%.2f and reserved $%.2f of its $%g for %s, and a run needs $%g",
				b.Name, period.Spent, period.Reserved, period.Cap, period.Name, need)
		}
	}
	return ""
}

// need is what a run reserves: its ceiling. If that is all of a cap, it would never
// fit again after a cent was spent, so it takes what is left.
func (p *Pool) need(b spec.Budget, day string) float64 {
	const cent = 0.01
	need := MaxCost(b)
	for _, period := range p.Periods(day) {
		if left := period.Cap - period.Spent - period.Reserved; b.MaxCostUSD >= period.Cap && left >= cent {
			need = min(need, left)
		}
	}
	return need
}

// Reserve sets aside the most that a run may cost, or says why not.
func (p *Pool) Reserve(b spec.Budget, id, day string) (refusal string) {
	delete(p.Reserved, id) // of a claim that was never written
	if refusal = p.Refusal(b, day); refusal != "" {
		return refusal
	}
	if p.Reserved == nil {
		p.Reserved = map[string]Reservation{}
	}
	p.Reserved[id] = Reservation{day, p.need(b, day)}
	return ""
}

// Settle turns a reservation into what was spent: usd if that is all of it, and
// otherwise at least the whole reservation. It returns the thresholds that this
// passes. Settling twice does nothing.
func (p *Pool) Settle(id string, usd float64, complete bool) (passed []string) {
	r, ok := p.Reserved[id]
	if !ok {
		return nil
	}
	if delete(p.Reserved, id); !complete {
		usd = max(usd, r.USD)
	}
	if p.Spent == nil {
		p.Spent = map[string]float64{}
	}
	p.Spent[r.Day] += usd
	if days := slices.Sorted(maps.Keys(p.Spent)); len(days) > keptDays {
		delete(p.Spent, days[0])
	}
	for _, period := range p.Periods(r.Day) {
		if percent := p.pass(period); percent > 0 {
			passed = append(passed, fmt.Sprintf("%d%% of its $%g for %s: $%.2f is spent", percent, period.Cap, period.Name, period.Spent))
		}
	}
	return passed
}

// pass returns the highest threshold that a period has newly reached, or 0.
func (p *Pool) pass(period Period) (highest int) {
	for _, percent := range []int{80, 100} {
		mark := fmt.Sprint(period.Name, " ", percent)
		if period.Spent*100 >= period.Cap*float64(percent)-1e-7 && !slices.Contains(p.Told, mark) {
			p.Told, highest = append(p.Told[max(0, len(p.Told)-2*keptDays):], mark), percent
		}
	}
	return highest
}
