// Package invariant checks state against the promises in docs/design.md, as far
// as they can be read from it. Doctor and the tests share it. It changes nothing,
// and quotes no output, so what it says is safe to pass on.
package invariant

import (
	"fmt"
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

// The invariants that leave a trace, by their numbers in the design.
const (
	OneRun       = 1
	DurableFirst = 2
	NoRepeat     = 3
	NoSilence    = 4
	Readable     = 5
	Fenced       = 6
	NoLostAlert  = 7
	NoSecrets    = 9
)

// A Violation is a broken promise.
type Violation struct {
	Invariant int
	Job       string
	Detail    string
}

func (v Violation) String() string {
	if v.Job == "" {
		return fmt.Sprintf("invariant %d: %s", v.Invariant, v.Detail)
	}
	return fmt.Sprintf("invariant %d: %s: %s", v.Invariant, v.Job, v.Detail)
}

type findings struct {
	job string
	all []Violation
}

func (f *findings) add(invariant int, format string, args ...any) {
	f.all = append(f.all, Violation{invariant, f.job, fmt.Sprintf(format, args...)})
}

// Record checks what follows from a job's record alone, and from runs, which are
// its results, oldest first. The record must have been observed at now. j is nil if
// the recipe is gone.
func Record(j *spec.Job, r *job.Record, runs []run.Run, now time.Time) []Violation {
	f := findings{job: r.Name}
	if r.Damage != nil {
		return nil
	}
	if r.Live != nil {
		runs = append(runs[:len(runs):len(runs)], r.Live.Run)
	}
	f.numbering(r, runs)
	f.repeats(runs)
	if holder := r.Breaker.Prober; holder != "" && (r.Live == nil || r.Live.ID() != holder) {
		f.add(NoSilence, "the probe is held by %s, which is not running", holder)
	}
	if j != nil && silent(j, r, now) {
		f.add(NoSilence, "it is %s, with no next run and nothing in the inbox", r.State)
	}
	return f.all
}

func (f *findings) numbering(r *job.Record, runs []run.Run) {
	previous := 0
	for i, past := range runs {
		switch {
		case past.N <= previous:
			f.add(Fenced, "run %s has more than one result, or is out of order", past.ID())
		case past.N > r.LastRun:
			f.add(DurableFirst, "run %s was never claimed", past.ID())
		case past.Status == run.Running && (r.Live == nil || i < len(runs)-1):
			f.add(OneRun, "run %s is running, but is not the live run", past.ID())
		}
		previous = past.N
	}
}

// repeats finds work that started twice without a reason that a person gave.
func (f *findings) repeats(runs []run.Run) {
	started := map[string]run.Run{}
	for _, past := range runs {
		work := ""
		if !past.Slot.IsZero() {
			work = "slot " + words.Time(past.Slot)
		} else if past.Trigger != nil {
			work = "event " + job.Digest(past.Trigger.ID)
		}
		earlier, again := started[work]
		started[work] = past
		switch {
		case work == "" || !again || past.Reason == run.Manual:
		case earlier.Status == run.NeedsSetup && past.Trigger != nil: // the event was sent again
		case earlier.Status == run.Pending && past.Reason == run.Reclaim:
		case past.Reason == run.Due || past.Reason == run.Triggered:
			f.add(OneRun, "%s started both %s and %s", work, earlier.ID(), past.ID())
		case !earlier.Failure() || earlier.Status == run.NeedsYou:
			f.add(NoRepeat, "%s repeats %s, which was %s", past.ID(), earlier.ID(), earlier.Status)
		}
	}
}

// silent reports whether a job would never run again without anybody being told.
func silent(j *spec.Job, r *job.Record, now time.Time) bool {
	for _, c := range r.Raised {
		if c.Inbox {
			return false
		}
	}
	switch {
	case r.Off || r.Disabled || r.HealOff, r.Live != nil, !r.NextRun(j, now).IsZero():
		return false
	case r.Hold != nil:
		return r.Hold.Reviewed // until then the run itself is in the inbox
	}
	waitsForEvent := (j.Schedule.IsZero() || j.Schedule.AtBoot()) && len(j.Problems) == 0 && r.Unaccepted == "" && !r.Breaker.Stopped()
	return !waitsForEvent
}
