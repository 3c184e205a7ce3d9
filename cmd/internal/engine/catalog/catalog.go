// Package catalog finds which jobs a tick must look at, and loads only those. It
// keeps a cache for that, on which no result depends: without it, every job wakes.
package catalog

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// A Catalog is one tick's view of a recipe folder.
type Catalog struct {
	// Set holds the jobs that woke, those linked to them by `after`, the Settings
	// in force and every problem.
	Set *spec.Set
	// Woke names the jobs to look at, sorted. One with a record but no recipe is not in Set.
	Woke []string
	// Trouble is why the job records could not be listed, if they could not.
	Trouble error

	ledger   *ledger.Ledger
	dir      string
	path     string // of the cache
	fallback *spec.Settings
	spread   func(*spec.Set) // nil if jobs are left as they are loaded
	index    index
	dirty    bool
}

// Open finds what is awake at now. lastValid is the Settings that the last tick
// left, if any. With all set, the cache is not read.
func Open(l *ledger.Ledger, dir string, lastValid *spec.Settings, all bool, now time.Time) (*Catalog, error) {
	c := &Catalog{ledger: l, dir: dir, path: l.CachePath("wake"), fallback: lastValid}
	world := fmt.Sprint(worldKey(l, dir), l.Standing())
	c.spread = l.Spread
	// Before any record is read, so that one which changes meanwhile wakes next time.
	records, _ := l.Store.Revision(ledger.JobsFolder) // unknown if it fails, and then List says why
	if !all && lastValid != nil {
		c.index = readIndex(c.path)
	}
	if c.index.world != world || job.ClockWentBack(time.Unix(c.index.at, 0), now) || !c.sourcesStand() {
		if err := c.reload(); err != nil {
			return nil, err
		}
		c.index.world, c.fallback = world, &c.Set.Settings
		l.AddSpawns(c.Set)
	}
	if records == 0 || records != c.index.records || l.Fleet == nil && !c.sampleStands(now) {
		if c.Trouble = c.matchRecords(l.Store); c.Trouble != nil {
			records = 0
		}
		c.index.records, c.dirty = records, c.dirty || records != c.index.records
	}
	var err error
	if c.wake(now); c.Set == nil {
		c.Set, err = c.Load(c.Woke...)
	}
	return c, err
}

// worldKey covers what a wake time depends on besides recipes and records.
func worldKey(l *ledger.Ledger, dir string) string {
	self, _ := os.Executable()
	return fmt.Sprint(dir, l.Host, proc.Boot(), os.Getenv("TZ"), os.Getenv("HOME"), state.Stamp(self), state.Stamp("/etc/localtime"))
}

// sampleStands looks for a record that was damaged or edited in place, which its
// folder's revision does not show. It checks up to a thousand, in rotation by the minute.
func (c *Catalog) sampleStands(now time.Time) bool {
	const sample = 1000
	jobs := c.index.jobs
	turns := (len(jobs) + sample - 1) / sample
	for i := int(now.Unix()/60) % max(turns, 1); i < len(jobs) && i >= 0; i += turns {
		if e := jobs[i]; e.record != 0 && c.ledger.Revision(e.name) != e.record {
			return false
		}
	}
	return true
}

// matchRecords wakes the jobs whose record has appeared, changed or gone.
func (c *Catalog) matchRecords(store *state.Store) error {
	records, err := store.List(ledger.JobsFolder)
	if err != nil {
		return err
	}
	revisions := make(map[string]state.Revision, len(records))
	for _, r := range records {
		if !r.Folder {
			revisions[r.Name] = r.Revision
		}
	}
	c.index.jobs = slices.DeleteFunc(c.index.jobs, func(e entry) bool {
		_, recorded := revisions[e.name]
		return e.group == noGroup && !recorded
	})
	for i := range c.index.jobs {
		e := &c.index.jobs[i]
		if now := revisions[e.name]; now == 0 || now != e.record {
			e.record, e.wake = now, awake
		}
		delete(revisions, e.name)
	}
	for name, revision := range revisions {
		c.index.jobs = append(c.index.jobs, entry{name: name, group: noGroup, record: revision})
	}
	slices.SortFunc(c.index.jobs, byName)
	return nil
}

func (c *Catalog) wake(now time.Time) {
	for i := range c.index.jobs {
		e := &c.index.jobs[i]
		moved := slices.ContainsFunc(e.watched, func(s stamp) bool { return !s.stands() })
		if moved || e.wake <= now.Unix() {
			c.Woke = append(c.Woke, e.name)
		}
	}
}

// Load reads the named jobs afresh, with all that they depend on.
func (c *Catalog) Load(names ...string) (*spec.Set, error) {
	wanted := map[int]bool{}
	for _, name := range names {
		if e := c.index.find(name); e != nil {
			wanted[e.group] = true
		}
	}
	needed := len(names) > 0
	for _, s := range c.index.sources {
		if s.troubled {
			wanted[s.group], needed = true, true
		}
	}
	if !needed {
		return &spec.Set{Dir: c.dir, Settings: *c.fallback}, nil
	}
	var files []string
	for _, s := range c.index.sources {
		if !s.dir && (wanted[s.group] || s.group == sharedGroup) {
			files = append(files, s.path)
		}
	}
	set, err := spec.LoadFiles(c.dir, files, c.fallback)
	if err == nil {
		c.spread(set)
	}
	if err == nil && wanted[noGroup] {
		c.ledger.AddSpawnsIf(set, func(name string) bool { return c.index.find(name) != nil && c.index.find(name).group == noGroup })
	}
	return set, err
}

// A Sleep is how long a job that woke can now be left alone.
type Sleep struct {
	Until   time.Time // zero for as long as nothing changes
	Chance  time.Time // when it could next run, which may be a little later
	Watched Stamps
}

// Rest notes that a job which woke can sleep again. One that is not rested stays awake.
func (c *Catalog) Rest(name string, s Sleep, now time.Time) {
	e := c.index.find(name)
	was := *e
	e.wake, e.chance, e.watched = unixOr(s.Until, never), 0, s.Watched
	if !s.Chance.IsZero() {
		e.chance = s.Chance.UnixMilli()
	}
	if e.wake <= now.Unix() {
		e.wake, e.chance, e.watched = awake, 0, nil // the same each time, so as not to rewrite the cache
	}
	c.dirty = c.dirty || e.wake != was.wake || e.chance != was.chance || !slices.Equal(e.watched, was.watched)
}

func unixOr(t time.Time, zero int64) int64 {
	if t.IsZero() {
		return zero
	}
	return t.Unix()
}

// NextChance returns the sleeping job that can run soonest, and when.
func (c *Catalog) NextChance() (name string, at time.Time) {
	soonest := int64(never)
	for _, e := range c.index.jobs {
		if e.chance != 0 && e.chance < soonest {
			name, soonest, at = e.name, e.chance, time.UnixMilli(e.chance)
		}
	}
	return name, at
}

// Len returns how many jobs the folder has.
func (c *Catalog) Len() int {
	n := 0
	for _, e := range c.index.jobs {
		if e.group != noGroup {
			n++
		}
	}
	return n
}

// Save writes the cache if it has changed. Failing to costs only time.
func (c *Catalog) Save(now time.Time) {
	if c.dirty {
		c.index.at = now.Unix()
		_ = c.index.write(c.path)
	}
}

// Followers returns, for each job of a set, the valid jobs that run after it. Where
// both run on each host, each host's follows its own.
func Followers(set *spec.Set) map[string][]string {
	followers := map[string][]string{}
	for _, j := range set.Jobs {
		if j.After != "" && len(j.Problems) == 0 && j.Enabled && j.Deprecated == "" {
			followers[j.After] = append(followers[j.After], j.Name)
		}
	}
	for _, j := range set.Jobs {
		if name, host := job.SplitInstance(j.Name); host != "" && followers[name] != nil {
			followers[j.Name] = slices.DeleteFunc(slices.Clone(followers[name]), func(follower string) bool {
				_, own := job.SplitInstance(follower)
				return own != "" && own != host
			})
		}
	}
	return followers
}
