// Package ledger keeps walle's records: it claims runs, publishes results, hands
// on the events that follow, and prunes. It also knows which of them a fleet shares,
// and who its hosts are. It alone writes job records. It applies the rules in
// package job, and it runs no job.
package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// A Ledger is one state folder, as seen from this process.
type Ledger struct {
	Store   *state.Store
	Clock   clock.Clock
	Host    string
	HealOff bool // WALLE_SKILL_SELF_HEAL=0

	Here   string      // this host, as a job's `hosts` names it
	Fleet  *Membership // nil if the state is all in this host's files
	roster *roster
}

// Open returns the ledger in dir. It writes nothing there.
func Open(dir string, c clock.Clock) *Ledger {
	host, err := os.Hostname()
	if err != nil {
		host = "this host"
	}
	heal := os.Getenv("WALLE_SKILL_SELF_HEAL")
	l := Ledger{Store: state.Open(dir), Clock: c, Host: host, Here: hostName(host), HealOff: heal == "0" || heal == "false"}
	return l.Current()
}

// A Subject is a job's name, and its recipe unless that is gone.
type Subject struct {
	Name string
	Job  *spec.Job

	digest string // of Job, if that has been worked out
}

// recipe identifies the subject's recipe. It is empty unless there is a valid one.
func (s Subject) recipe() string {
	if s.digest != "" || s.Job == nil || len(s.Job.Problems) > 0 {
		return s.digest
	}
	return inspect.Recipe(s.Job)
}

// About returns the subject for a job that has a recipe.
func About(j *spec.Job) Subject { return Subject{Name: j.Name, Job: j} }

// A Change moves a record that has just been observed. It may be called more than once.
type Change func(r *job.Record, now time.Time) error

// JobsFolder holds the job records.
const JobsFolder = "jobs"

func jobKey(name string) string { return JobsFolder + "/" + name }

// JobLease names the lease that a job's keeper holds.
func JobLease(name string) string { return "job/" + name }

// Names lists the jobs that have a record.
func (l *Ledger) Names() ([]string, error) { return l.names(JobsFolder) }

func (l *Ledger) names(folder string) ([]string, error) {
	entries, err := l.Store.List(folder)
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name
	}
	return names, err
}

// Revision returns the revision of a job's record, as a listing of JobsFolder has it.
// It is for files, which can change without their folder's revision moving.
func (l *Ledger) Revision(name string) state.Revision {
	return state.Stamp(l.path(jobKey(name) + ".json"))
}

// Record reads a job's record as stored.
func (l *Ledger) Record(name string) (job.Record, error) {
	return state.Get[job.Record](l.Store, jobKey(name))
}

// Peek returns the record that Step would leave, and whether that differs from
// the stored one. It writes nothing.
func (l *Ledger) Peek(s Subject) (r job.Record, changed bool, err error) {
	return l.Rehearse(s.Name, l.observing(s, nil))
}

// Rehearse is to Edit as Peek is to Step.
func (l *Ledger) Rehearse(name string, change Change) (r job.Record, changed bool, err error) {
	r, err = l.Record(name)
	now, exists := l.Clock.Now(), err == nil
	if corrupt := asCorrupt(err); corrupt != nil {
		r, exists, changed = job.Tombstone(name, corrupt.Error(), now), true, true
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return r, false, err
	}
	moved, err := l.apply(&r, exists, now, change, name)
	return r, changed || moved, err
}

// Step observes a job, applies change (which may be nil) and commits the result
// in one write. If nothing differs, it writes nothing.
func (l *Ledger) Step(s Subject, change Change) (job.Record, error) {
	return l.commit(nil, s.Name, l.observing(s, change))
}

// Edit is Step for a caller that does not have the job's current recipe.
func (l *Ledger) Edit(name string, change Change) (job.Record, error) {
	return l.commit(nil, name, change)
}

func (l *Ledger) observing(s Subject, change Change) Change {
	return func(r *job.Record, now time.Time) error {
		if err := l.Observe(s, r, now); err != nil || change == nil {
			return err
		}
		if err := change(r, now); err != nil {
			return err
		}
		return l.Observe(s, r, now)
	}
}

// Observe gathers the facts about a job and shows them to its record. It is for use inside a Change.
func (l *Ledger) Observe(s Subject, r *job.Record, now time.Time) error {
	inForce, redefined, departed := true, false, s.Job == nil && l.Departed(r)
	if r.Aside = ""; l.Fleet != nil {
		inForce, redefined = l.define(s, r, now)
	}
	if !inForce {
		l.standAside(s, r, job.Behind, now)
		return nil
	}
	if departed {
		r.Retire(now)
	}
	facts := job.Facts{Host: l.JitterSeed(), Boot: proc.Boot(), HealOff: l.HealOff}
	if j := s.Job; j != nil && len(j.Problems) == 0 {
		if r.Damage != nil && !job.Cautious(j) {
			if err := l.restore(j, r, now); err != nil {
				return err
			}
		}
		facts.Recipe = s.recipe()
		if r.Breaker.Failures > 0 {
			facts.Fingerprint = inspect.Fingerprint(j)
		}
		if j.RequireAcceptance && l.Fleet == nil {
			facts.Unaccepted = l.objection(j)
		}
	}
	aside := s.Job != nil && !job.RunsOn(s.Job, l.Here)
	if l.Fleet != nil {
		aside = l.adapt(s.Job, r, &facts, redefined, now)
	}
	if aside {
		facts.Boot = "" // another machine's says nothing of when the job's own started
	} else {
		r.Strand("", now)
	}
	if r.Observe(s.Job, facts, now); aside {
		l.standAside(s, r, job.Elsewhere, now)
	}
	return nil
}

// commit is the one place where a job record is changed; Rename only moves one. With
// a lease, the write is fenced. A record that cannot be read is set aside for a tombstone first.
func (l *Ledger) commit(lease *state.Lease, name string, change Change) (job.Record, error) {
	var result job.Record
	update := func(r *job.Record, exists bool) error {
		// The clock is read under the lock, so that a race cannot look like a jump.
		changed, err := l.apply(r, exists, l.Clock.Now(), change, name)
		if result = *r; err == nil && !changed {
			return state.Unchanged
		}
		return err
	}
	write := func() error {
		if lease != nil {
			return state.Publish(lease, jobKey(name), update)
		}
		return state.Update(l.Store, jobKey(name), update)
	}
	err := write()
	if corrupt := asCorrupt(err); corrupt != nil {
		tombstone := job.Tombstone(name, corrupt.Error()+"; a copy is in "+l.path("quarantine"), l.Clock.Now())
		if _, err = state.SetAside(l.Store, jobKey(name), &tombstone); err == nil {
			err = write()
		}
	}
	return result, err
}

// apply runs change, and reports whether it left anything to write.
func (l *Ledger) apply(r *job.Record, exists bool, now time.Time, change Change, name string) (changed bool, err error) {
	r.Name = name // a record that was copied or renamed is the job that its file says
	before, wasLive := outline(*r), r.Live != nil
	if !exists {
		if past, _ := l.RunNumbers(name); len(past) > 0 {
			*r = job.Tombstone(name, "its record is missing from "+l.place(JobsFolder)+", though it has history", now)
		}
	}
	if err := change(r, now); err != nil {
		return false, err
	}
	if changed = wasLive != (r.Live != nil) || !bytes.Equal(before, outline(*r)); changed && now.After(r.At) {
		r.At = now
	}
	return changed, nil
}

// outline is enough of a record to tell whether it has changed. Results are most of
// it, and they come and go only as Live and Synced move.
func outline(r job.Record) []byte {
	r.Recent = nil
	text, _ := json.Marshal(r) // a Record always encodes
	return text
}

func asCorrupt(err error) *state.CorruptError {
	corrupt, _ := errors.AsType[*state.CorruptError](err)
	return corrupt
}
