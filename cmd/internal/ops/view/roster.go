package view

import (
	"cmp"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// rosterLife bounds how long a change goes unseen that no tick has written down,
// such as an edit to an accepted script while ticks have stopped.
const rosterLife = 10 * time.Minute

// manyReads is how many jobs are read one by one before all are fetched together.
const manyReads = 10

// A Roster remembers how each job stood, so that a server can count, search and
// rank them all while reading only those that have changed and those that it shows.
// The zero Roster is empty, and it is safe for concurrent use.
type Roster struct {
	mu     sync.Mutex
	looks  int // how many times it has been updated
	byName map[string]standing
}

type standing struct {
	job    *Job
	recipe *spec.Job
	record state.Revision
	readAt time.Time
	look   int // in which it was read
}

// holds is false of a job that runs, since its keeper may be lost with no write.
func (was standing) holds(j *spec.Job, record state.Revision, now time.Time) bool {
	return was.recipe == j && record != 0 && was.record == record && was.job.Running == nil && now.Sub(was.readAt).Abs() < rosterLife
}

// update leaves an entry for each job of the site, and no other.
func (r *Roster) update(s *site.Site) error {
	records, err := s.Store.List(ledger.JobsFolder)
	revisions := make(map[string]state.Revision, len(records))
	for _, e := range records {
		revisions[e.Name] = e.Revision
	}
	const noRecord = 1
	known, now := r.byName, s.Clock.Now()
	r.looks, r.byName = r.looks+1, make(map[string]standing, len(known))
	reads := 0
	for _, j := range s.Set.Jobs {
		record, recorded := revisions[j.Name]
		if !recorded && err == nil {
			record = noRecord
		}
		was := known[j.Name]
		if !was.holds(j, record, now) {
			if reads++; reads == manyReads {
				var preloadErr error
				s, preloadErr = s.Preloaded(ledger.Items)
				err = cmp.Or(err, preloadErr)
			}
			was = standing{new(JobOf(s, j)), j, record, now, r.looks}
		}
		r.byName[j.Name] = was
	}
	return err
}

// reread brings a job right up to date, unless the last update did.
func (r *Roster) reread(s *site.Site, name string) {
	if was := r.byName[name]; was.look != r.looks {
		r.byName[name] = standing{new(JobOf(s, was.recipe)), was.recipe, was.record, s.Clock.Now(), r.looks}
	}
}

// jobs goes by name.
func (r *Roster) jobs(s *site.Site) []*Job {
	all := make([]*Job, 0, len(s.Set.Jobs))
	for _, j := range s.Set.Jobs {
		if v := r.byName[j.Name].job; !v.unlisted {
			all = append(all, v)
		}
	}
	return all
}

// An Index lists every job by name.
type Index struct {
	Jobs []Listed `json:"jobs"`
}

// Listed is enough of a job to choose it by.
type Listed struct {
	Name        string    `json:"name"`
	Description *string   `json:"description"`
	State       job.State `json:"state"`
}

// Index returns the index of a site.
func (r *Roster) Index(s *site.Site) (Index, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	v, err := Index{[]Listed{}}, r.update(s)
	for _, j := range r.jobs(s) {
		v.Jobs = append(v.Jobs, Listed{j.Name, j.Description, j.State})
	}
	return v, err
}
