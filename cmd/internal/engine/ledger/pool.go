package ledger

import (
	"errors"
	"io/fs"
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

// Pool reads a Budget's pool, with its dead reservations swept.
func (l *Ledger) Pool(b spec.Budget) (budget.Pool, error) {
	p, err := state.Get[budget.Pool](l.Store, poolKey(b.Name))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	p.Caps = b.Pool
	l.sweepPool(&p)
	return p, err
}

// Reserve sets aside the most that a run may cost before it is claimed, or says
// why not. The caller holds the lease of the run's job. A pool that cannot be read
// is not taken as empty: it refuses until a person deletes it.
func (l *Ledger) Reserve(b spec.Budget, id, day string) (refusal string, err error) {
	err = state.Update(l.Store, poolKey(b.Name), func(p *budget.Pool, _ bool) error {
		l.sweepPool(p)
		if refusal = p.Reserve(b, id, day); refusal != "" {
			return state.Unchanged
		}
		return nil
	})
	return refusal, err
}

// sweepPool frees what was reserved for a claim that was never written, and
// charges in full what nothing is left to settle.
func (l *Ledger) sweepPool(p *budget.Pool) {
	for id := range p.Reserved {
		name, n, _ := run.ParseID(id)
		if held, err := l.Store.Held(JobLease(name)); held || err != nil {
			continue
		}
		switch r, err := l.Record(name); {
		case name[0] != event.Self[0] && (errors.Is(err, fs.ErrNotExist) || err == nil && r.Damage == nil && n > r.LastRun):
			delete(p.Reserved, id)
		case err != nil || len(r.Events) == 0 && (r.Live == nil || r.Live.N != n):
			p.Settle(id, 0, false)
		}
	}
}

// Charge settles a run's reservation, and alerts when that nearly or wholly empties the pool.
func (l *Ledger) Charge(id string, c event.Charge) error {
	err := state.Update(l.Store, poolKey(c.Pool), func(p *budget.Pool, _ bool) error {
		if _, ok := p.Reserved[id]; !ok {
			return state.Unchanged
		}
		for _, passed := range p.Settle(id, c.USD, c.Complete) {
			if err := l.Announce(event.Notice{Type: event.BudgetPool, Message: "the pool of " + c.Pool + " is at " + passed, Next: "walle report budgets"}); err != nil {
				return err
			}
		}
		return nil
	})
	if asCorrupt(err) != nil {
		return nil // it already refuses every run, and says why
	}
	return err
}

func (l *Ledger) settleCharge(e event.Event) error {
	if e.Charge == nil {
		return nil
	}
	return l.Charge(e.Run, *e.Charge)
}
