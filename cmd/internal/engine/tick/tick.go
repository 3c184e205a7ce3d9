// Package tick takes one step from what the recipes ask for towards what has
// happened: it recovers lost runs, feeds due jobs to keepers and pumps the
// outbox. It holds no global lock and runs no job itself, so any number of ticks
// may race, and killing one harms no run.
package tick

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/walle/walle/cmd/internal/engine/catalog"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// Options say what to tick, and who hears of it. The functions may be nil, and
// are never called at the same time.
type Options struct {
	Ledger  *ledger.Ledger
	Recipes string
	Version string
	DryRun  bool // decide, but write and run nothing
	Upkeep  []Chore
	Crontab func() Crontab // called once for each tick

	Decided func(Entry)                // each job's entry, as soon as it is final
	Alerts  func([]event.Notice) error // prints alerts that have no channel; if nil they stay in the outbox
	Warn    func(string)
	Plan    func(time.Time) // a time at which another tick would have something to do
}

// An Entry is what a tick did about one job.
type Entry struct {
	Name   string
	Ran    bool // or, in a dry run, would
	Reason run.Reason
	Detail string
	Run    *run.Run
}

// A Report is all that a tick did.
type Report struct {
	At       time.Time
	Entries  []Entry // by name
	Problems []spec.Problem
	Settings spec.Settings
	Jobs     int // how many there are, asleep or awake

	NextJob string // the sleeping job that can run soonest
	NextAt  time.Time

	// Trouble is what the tick could not record. The other jobs went ahead.
	Trouble error
}

type tick struct {
	Options
	catalog   *catalog.Catalog
	crontab   Crontab
	followers map[string][]string
	revision  job.Revision // of the recipes, in a fleet
	began     time.Time    // by the monotonic clock
	beat      sync.Once
	urgent    atomic.Bool // some run has gone to Needs You since the last pump

	recovering sync.RWMutex // read-locked for each lost run that is being recovered

	mu      sync.Mutex // guards what follows, and the calls in Options
	report  Report
	entries map[string]int // where each job's latest is in report
}

// Run ticks once, and returns when the runs that it started have finished. If ctx
// ends first, it starts no more and leaves those that go on to their keepers. An
// error means that the recipe folder could not be read.
func Run(ctx context.Context, o Options) (Report, error) {
	o.Ledger = o.Ledger.Current() // a loop's host may have joined a fleet, or left one
	t := &tick{Options: o, began: time.Now(), entries: map[string]int{}, report: Report{At: o.Ledger.Clock.Now()}}
	lastValid := o.Ledger.LastSettings()
	barred, err := t.open(ctx, lastValid)
	if err != nil {
		if !o.DryRun && lastValid != nil {
			t.withoutRecipes(ctx, *lastValid, err)
		}
		return t.report, err
	} else if barred != nil {
		t.standDown(ctx, barred)
		return t.report, nil
	}
	set := t.catalog.Set
	t.followers = catalog.Followers(set)
	t.report.Problems, t.report.Settings, t.report.Jobs = set.Problems, set.Settings, t.catalog.Len()
	t.trouble(t.catalog.Trouble)
	if o.Crontab != nil {
		t.crontab = o.Crontab()
	}

	if o.DryRun {
		t.rehearse()
	} else {
		lastTick := t.stamp()
		t.recordSettings(set)
		t.deliverKept()
		work, late := t.survey()
		t.catalog.Save(t.report.At)
		t.report.NextJob, t.report.NextAt = t.catalog.NextChance()
		t.plan(t.report.NextAt)
		var chores sync.WaitGroup // beside the jobs, so that neither waits for the other
		chores.Go(func() { t.upkeep(lastTick) })
		t.dispatch(ctx, work, late)
		chores.Wait()
		t.finish(ctx)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	slices.SortStableFunc(t.report.Entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return t.report, nil
}

// open finds the store that is in force, and what is awake. barred is why nothing may
// start although the recipes can be read.
func (t *tick) open(ctx context.Context, lastValid *spec.Settings) (barred, err error) {
	entered := t.Ledger.Fleet != nil
	if entered {
		common, err := catalog.OpenCommon(t.Ledger, t.Recipes) // before etcd is asked, since they may say that it has moved
		if err != nil {
			return nil, err
		} else if barred = t.enter(ctx, common.Settings); barred != nil {
			return barred, nil
		}
	}
	if t.catalog, err = catalog.Open(t.Ledger, t.Recipes, lastValid, t.DryRun, t.report.At); err != nil || entered || t.catalog.Set.Settings.Fleet == nil {
		return nil, err
	}
	if barred = t.enter(ctx, t.catalog.Set.Settings); barred == nil {
		t.catalog, err = catalog.Open(t.Ledger, t.Recipes, lastValid, t.DryRun, t.report.At)
	}
	return barred, err
}

func (t *tick) arrival() ledger.Tick {
	return ledger.Tick{
		Walle: t.Version, Recipes: t.Recipes, Revision: t.revision, Path: os.Getenv("PATH"), HealOff: t.Ledger.HealOff, Unusable: t.notifier().Unusable(),
	}
}

// stamp leaves word that a tick arrived, and reports a clock that went back. It
// returns when the last one did.
func (t *tick) stamp() time.Time {
	previous, err := t.Ledger.Ticked(t.arrival())
	t.trouble(err)
	t.reportJump(previous.At)
	return previous.At
}

// decided adds an entry. It takes the place of one that skipped the same job
// earlier in the tick, before another job's success or a trigger made it due.
func (t *tick) decided(e Entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i, again := t.entries[e.Name]; again && t.report.Entries[i] == e {
		return
	} else if again && !t.report.Entries[i].Ran {
		t.report.Entries[i] = e
	} else {
		t.entries[e.Name], t.report.Entries = len(t.report.Entries), append(t.report.Entries, e)
	}
	if t.Decided != nil {
		t.Decided(e)
	}
}

func (t *tick) warn(message string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Warn != nil {
		t.Warn(message)
	}
}

func (t *tick) plan(at time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Plan != nil && !at.IsZero() {
		t.Plan(at)
	}
}

// maxTroubles keeps a full disk from being reported once for every job.
const maxTroubles = 5

func (t *tick) trouble(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if was := t.report.Trouble; err != nil && (was == nil || strings.Count(was.Error(), "\n")+1 < maxTroubles) {
		t.report.Trouble = errors.Join(was, err)
	}
}

func (t *tick) troubles() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.report.Trouble
}
