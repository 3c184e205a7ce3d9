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

const (
	// surveyors is how many jobs are looked at together. Most of the time goes in
	// waiting for the disk.
	surveyors = 16
	// straggle is how long the other jobs wait for the look at one.
	straggle = time.Second
)

// A task is a job that needs more than its record brought up to date.
type task struct {
	job    *spec.Job
	due    bool      // otherwise a keeper only tests its preconditions
	look   bool      // at its trigger first
	since  time.Time // how long its work has waited
	seenAt time.Time
	loaded time.Time // by the monotonic clock
}

// A finding is what the survey made of one job.
type finding struct {
	sleep *catalog.Sleep // nil if the job could not be brought up to date
	at    time.Time
	work  *task
}

// survey brings every job that woke up to date, and returns those with work to do.
// It leaves behind any that is slow to look at, as when its record is locked or its
// files are vast: those stay awake, and their findings come on the late channels.
func (t *tick) survey() (tasks []task, late []<-chan finding) {
	var (
		mu      sync.Mutex
		workers sync.WaitGroup
	)
	names := make(chan string)
	for range min(surveyors, len(t.catalog.Woke)) {
		workers.Go(func() {
			for name := range names {
				found := make(chan finding, 1)
				go func() { found <- t.find(name) }()
				select {
				case f := <-found:
					mu.Lock()
					if f.sleep != nil {
						t.catalog.Rest(name, *f.sleep, f.at)
					}
					if f.work != nil {
						tasks = append(tasks, *f.work)
					}
				case <-time.After(straggle):
					mu.Lock()
					late = append(late, found)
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
	t.recovering.Lock() // a lost run's processes end before new runs start
	defer t.recovering.Unlock()
	return tasks, late
}

func (t *tick) find(name string) finding {
	s := ledger.Subject{Name: name, Job: t.catalog.Set.Job(name)}
	var sleep catalog.Sleep
	if s.Job != nil && s.Job.RequireAcceptance {
		sleep.Watched = catalog.Stamp(inspect.Watched(s.Job))
	}
	r, work, err := t.consider(s, true)
	if t.trouble(err); err != nil {
		return finding{}
	}
	now := t.Ledger.Clock.Now()
	if sleep.Until = r.Wake(s.Job, now); s.Job != nil {
		sleep.Chance = r.NextChance(s.Job, now)
		t.plan(sleep.Chance)
	}
	return finding{&sleep, now, work}
}

// consider updates one job, and returns a task if there is more to do. If not, and
// this is the tick's first sight of it, it says why.
func (t *tick) consider(s ledger.Subject, first bool) (job.Record, *task, error) {
	r, err := t.update(s, first)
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

func (t *tick) update(s ledger.Subject, first bool) (job.Record, error) {
	r, changed, err := t.peek(s, first)
	if err == nil && t.Ledger.Fleet != nil {
		keeper.EndOrphans(t.Ledger, r)
	}
	if err == nil && keeper.NeedsRecovery(r) {
		t.recovering.RLock()
		_, err = keeper.RecoverIfLost(t.Ledger, s)
		if t.recovering.RUnlock(); err == nil {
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
		r, err := keeper.Foresee(t.Ledger, j, t.followCron(j))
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
