package ledger

import (
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/model/budget"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

func poolKey(name string) string { return "pools/" + name }

// Today names the day in the Settings' time zone, by which pools are kept.
func (l *Ledger) Today(s spec.Settings) string {
	zone, err := time.LoadLocation(s.Timezone)
	if err != nil || s.Timezone == "" {
		zone = time.Local
	}
	return budget.Day(l.Clock.Now().In(zone))
}

// Asker starts the name under which a question, which has no job, reserves from a pool.
const Asker = "@ask-"

// Pool reads a Budget's pool, with its dead reservations swept.
func (l *Ledger) Pool(b spec.Budget) (budget.Pool, error) {
	p, err := Read[budget.Pool](l, poolKey(b.Name))
	p.Caps = b.Pool
	l.sweepPool(&p, "")
	return p, err
}

// Reserve sets aside the most that a run may cost before it is claimed, or says
// why not. The caller holds the lease of the run's job. A pool that cannot be read
// is not taken as empty: it refuses until a person deletes it.
func (l *Ledger) Reserve(b spec.Budget, id, day string) (refusal string, err error) {
	own, _, _ := run.ParseID(id)
	err = l.updatePool(b.Name, func(p *budget.Pool, _ bool) error {
		p.Caps = b.Pool
		if err := l.warnPool(b.Name, l.sweepPool(p, own)); err != nil {
			return err
		}
		refusal = p.Reserve(b, id, day)
		return nil
	})
	return refusal, err
}

func (l *Ledger) updatePool(name string, change func(*budget.Pool, bool) error) error {
	return l.InTurn(poolKey(name), func() error { return state.Update(l.Store, poolKey(name), change) })
}

// sweepPool frees what was reserved for a claim that was never written, and
// charges in full what nothing is left to settle. It returns the thresholds passed.
// The caller holds the lease of own, which so says nothing of its earlier runs.
func (l *Ledger) sweepPool(p *budget.Pool, own string) (passed []string) {
	for id := range p.Reserved {
		name, n, _ := run.ParseID(id)
		if held, err := l.Store.Held(JobLease(name)); held && name != own || err != nil {
			continue
		}
		switch r, err := l.Record(name); {
		case !strings.HasPrefix(id, Asker) && (errors.Is(err, fs.ErrNotExist) || err == nil && r.Damage == nil && n > r.LastRun):
			delete(p.Reserved, id)
		case err != nil || len(r.Events) == 0 && (r.Live == nil || r.Live.N != n):
			passed = append(passed, p.Settle(id, 0, false)...)
		}
	}
	return passed
}

// warnPool alerts before the pool is written, so that a crash repeats it rather than loses it.
func (l *Ledger) warnPool(name string, passed []string) error {
	for _, threshold := range passed {
		if err := l.Announce(event.Notice{Type: event.BudgetPool, Message: "the pool of " + name + " is at " + threshold, Next: "walle report budgets"}); err != nil {
			return err
		}
	}
	return nil
}

// Charge settles a run's reservation, and alerts when that nearly or wholly empties the pool.
func (l *Ledger) Charge(id string, c event.Charge) error {
	err := l.updatePool(c.Pool, func(p *budget.Pool, _ bool) error {
		if _, ok := p.Reserved[id]; !ok {
			return state.Unchanged
		}
		return l.warnPool(c.Pool, p.Settle(id, c.USD, c.Complete))
	})
	if asCorrupt(err) != nil {
		err = nil // it already refuses every run, and says why
	}
	return err
}

func (l *Ledger) settleCharge(e event.Event) error {
	if e.Charge == nil {
		return nil
	}
	return l.Charge(e.Run, *e.Charge)
}
