package tick

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/engine/catalog"
	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/spec"
)

// surveyors is how many jobs are looked at together. Most of the time goes in
// waiting for the disk, or for a lost run's processes to end.
const surveyors = 16

// A task is a job that needs more than its record brought up to date.
type task struct {
	job    *spec.Job
	due    bool      // otherwise a keeper only tests its preconditions
	look   bool      // at its trigger first
	since  time.Time // how long its work has waited
	seenAt time.Time
	loaded time.Time // by the monotonic clock
}

// survey brings every job that woke up to date, and returns those with work to do.
func (t *tick) survey() []task {
	var (
		mu      sync.Mutex
		tasks   []task
		workers sync.WaitGroup
	)
	names := make(chan string)
	for range min(surveyors, len(t.catalog.Woke)) {
		workers.Go(func() {
			for name := range names {
				s := ledger.Subject{Name: name, Job: t.catalog.Set.Job(name)}
				var sleep catalog.Sleep
				if s.Job != nil && s.Job.RequireAcceptance {
					sleep.Watched = catalog.Stamp(inspect.Watched(s.Job))
				}
				r, work, err := t.consider(s, true)
				if t.trouble(err); err != nil {
					continue
				}
				now := t.Ledger.Clock.Now()
				if sleep.Until = r.Wake(s.Job, now); s.Job != nil {
					sleep.Chance = r.NextChance(s.Job, now)
					t.plan(sleep.Chance)
				}
				mu.Lock()
				if t.catalog.Rest(name, sleep, now); work != nil {
					tasks = append(tasks, *work)
				}
				mu.Unlock()
			}
		})
	}
	for _, name := range t.catalog.Woke {
		names <- name
	}
	close(names)
	workers.Wait()
	return tasks
}

// consider updates one job, and returns a task if there is more to do. If not, and
// this is the tick's first sight of it, it says why.
func (t *tick) consider(s ledger.Subject, first bool) (job.Record, *task, error) {
	r, err := t.update(s)
	if err != nil || s.Job == nil {
		return r, nil, wrap(s.Name, err)
	}
	now := t.Ledger.Clock.Now()
	d := job.Decide(s.Job, &r, now)
	work := &task{job: s.Job, due: d.Run, look: first && r.ShouldLook(s.Job, now) && t.Ledger.Watches(s.Job, &r), since: d.Since, seenAt: now, loaded: time.Now()}
	if work.due || work.look || r.NeedsCheck(s.Job, now).Any() {
		return r, work, nil
	}
	if first {
		t.decided(Entry{Name: s.Name, Reason: d.Reason})
	}
	return r, nil, nil
}

func (t *tick) update(s ledger.Subject) (job.Record, error) {
	r, changed, err := t.Ledger.Peek(s)
	if err == nil && t.Ledger.Fleet != nil {
		keeper.EndOrphans(t.Ledger, r)
	}
	if err == nil && keeper.NeedsRecovery(r) {
		if _, err = keeper.RecoverIfLost(t.Ledger, s); err == nil {
			r, changed, err = t.Ledger.Peek(s)
		}
	}
	if err != nil {
		return r, err
	}
	if slices.ContainsFunc(r.Events, func(e event.Event) bool { return e.Type == event.NeedsYou }) {
		t.urgent.Store(true)
	}
	// A plain due job is left for its keeper to record, in the same write as the claim.
	if s.Job != nil && len(r.Events) == 0 && job.Decide(s.Job, &r, t.Ledger.Clock.Now()).Run {
		return r, nil
	}
	if changed {
		if r, err = t.Ledger.Step(s, nil); err != nil {
			return r, err
		}
	}
	if err := t.Ledger.Settle(r, t.catalog.Set.Settings.Retention.Runs); err != nil {
		t.trouble(wrap(s.Name, err)) // the job itself can still go ahead
		return r, nil
	}
	return r, t.Ledger.Forget(r)
}

// rehearse says what a tick would do. It runs no command, so it assumes that
// `when` and `requires.check` give what they last gave.
func (t *tick) rehearse() {
	for _, j := range t.catalog.Set.Jobs {
		r, err := keeper.Foresee(t.Ledger, j)
		if t.trouble(wrap(j.Name, err)); err != nil {
			continue
		}
		now := t.Ledger.Clock.Now()
		d := job.Decide(j, &r, now)
		e := Entry{Name: j.Name, Ran: d.Run, Reason: d.Reason}
		if r.Obstacle != nil && d.Reason == r.Obstacle.Reason() {
			e.Detail = r.Obstacle.Detail
		}
		t.decided(e)
	}
}

func wrap(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}
