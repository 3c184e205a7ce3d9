package ledger

import (
	"errors"
	"fmt"
	"time"

	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/state"
)

// A Tenure is a job's lease, and the writes that only its holder may make.
type Tenure struct {
	*state.Lease
	Subject
	ledger *Ledger
}

// Take tries once for a job's lease. The error wraps state.ErrHeld if a keeper has it.
func (l *Ledger) Take(s Subject) (*Tenure, error) {
	lease, err := l.Store.Hold(JobLease(s.Name))
	if err != nil {
		return nil, err
	}
	s.digest = s.recipe() // a run asks for it four times
	return &Tenure{lease, s, l}, nil
}

// Running returns those of the jobs whose lease a keeper has.
func (l *Ledger) Running(names []string) (running []string, err error) {
	for _, name := range names {
		if held, err := l.Store.Held(JobLease(name)); err != nil {
			return nil, err
		} else if held {
			running = append(running, name)
		}
	}
	return running, nil
}

// Claim applies decide, which may start a run, in one durable write. Room for the
// result is set aside first, so that a job which fills the disk is not taken for lost.
func (t *Tenure) Claim(decide Change) (job.Record, error) {
	if err := t.ledger.InForce(); err != nil {
		return job.Record{}, err
	}
	return t.ledger.commit(t.Lease, t.Name, func(r *job.Record, now time.Time) error {
		was := r.LastRun
		if err := decide(r, now); err != nil || r.LastRun == was {
			return err
		}
		if r.Synced = t.ledger.syncHistory(*r); t.ledger.Fleet != nil {
			r.Live.Host = t.ledger.Here
		}
		return t.Reserve(t.room(r))
	})
}

// room is a generous guess at a record's size once its live run has ended: that of
// one with no errors in it, and a share for each thing that holds text.
func (t *Tenure) room(r *job.Record) int64 {
	const base, share = 16 << 10, 4 << 10
	shares := r.RecentTally().Failed + len(r.Events) + len(r.Raised) + len(t.Job.Phases) +
		(len(r.Triggers.Seen)+len(r.Starts)+8*len(r.Triggers.Pending))/100
	for _, past := range r.Recent {
		shares += min(1, len(past.Evidence())) + 2*len(past.Agent.All())
		for _, repair := range past.Repairs {
			for _, track := range repair.Tracks {
				shares += len(track.Failures) + len(track.Fixes)
			}
		}
	}
	if t.Job.Agent != nil {
		shares += 4 * len(t.Job.Agent.Routes) * len(t.Job.Phases)
	}
	for _, p := range t.Job.Phases {
		if p.Fix != nil {
			shares += 2 * p.Fix.MaxAttempts * (len(p.Fix.Tracks) + 1)
		}
	}
	return int64(base + shares*share)
}

// Progress durably records how far a run has come.
func (t *Tenure) Progress(n int, o run.Outcome) error {
	_, err := t.ledger.commit(t.Lease, t.Name, func(r *job.Record, _ time.Time) error { return r.Progress(n, o) })
	return err
}

// Publish commits a run's result, the breaker's move and the events that follow.
// It is safe to retry. See Fenced for the error that retrying will not mend.
func (t *Tenure) Publish(live job.Live, end job.Ending) (job.Record, error) {
	recipe := t.recipe()
	if recipe != "" && end.Error != "" {
		if end.Fingerprint = inspect.Fingerprint(t.Job); t.ledger.Fleet != nil {
			end.Fingerprint.Host = t.ledger.Here
		}
	}
	return t.ledger.commit(t.Lease, t.Name, func(r *job.Record, now time.Time) error {
		if r.Damage != nil {
			return t.fileResult(live, end, now)
		}
		if last := r.Last(); last.N != live.N || !job.Records(last, end.Outcome) {
			if err := r.Finish(live.N, end, now); err != nil {
				return err
			}
		}
		if recipe == "" || r.Recipe != recipe { // it changed during the run: the next tick has the new one
			return nil
		}
		return t.ledger.Observe(t.Subject, r, now)
	})
}

// fileResult keeps the result of a run whose job record was damaged meanwhile, in
// the history that the record will be rebuilt from.
func (t *Tenure) fileResult(live job.Live, end job.Ending, now time.Time) error {
	scratch := job.Record{Name: t.Name, Live: &live}
	if err := scratch.Finish(live.N, end, now); err != nil {
		return err
	}
	key := runKey(t.Name, live.N, resultFile)
	if err := state.Draft(t.ledger.Store, key, scratch.Last()); err != nil {
		return err
	}
	return t.ledger.Store.Sync(key)
}

// Fenced reports whether a write was refused because its run is no longer the live one.
func Fenced(err error) bool { return errors.Is(err, state.ErrFenced) || errors.Is(err, job.ErrFenced) }

// Late records a result that was refused, for whoever looks into the run.
func (l *Ledger) Late(live job.Live, o run.Outcome) error {
	if _, err := l.Start(live.Job, live.N); err != nil && l.Fleet == nil {
		return err // the state is gone, and must not be made again
	}
	late := live.Run
	late.Outcome, late.FinishedAt = o, l.Clock.Now()
	if err := Put(l, runKey(live.Job, live.N, lateFile), late); err != nil {
		return err
	}
	_, err := l.Edit(live.Job, func(r *job.Record, now time.Time) error {
		r.Note(event.LateResult, live.ID(), fmt.Sprintf("a late result for run %s was refused: %s", live.ID(), o.Summary()), now)
		return nil
	})
	return errors.Join(err, l.HandOn(live.Job))
}

// A Start is what a run began with.
type Start struct {
	Run    run.Run           `json:"run"`
	Marker string            `json:"marker"`
	Spec   map[string]string `json:"spec"` // the terms of its recipe, with secrets masked
}

// Begin makes a claimed run's folder, and keeps there what it starts with.
func (t *Tenure) Begin(s Start) error {
	return state.Draft(t.ledger.Store, runKey(s.Run.Job, s.Run.N, startFile), s)
}

// A Checkpoint tells a run's own processes how far the run has come.
type Checkpoint struct {
	Task        string     `json:"task"`
	Phase       string     `json:"phase"` // the one in progress or next; empty at the end
	Completed   []string   `json:"completed"`
	ModelsTried []string   `json:"models_tried"`
	Notes       []string   `json:"notes"` // that its worker added
	LastOutput  string     `json:"lastOutput"`
	Timestamp   time.Time  `json:"timestamp"`
	Status      run.Status `json:"status"`
}

// Checkpoint writes run n's checkpoint. The job's record is
// what a resumed run goes by, so this does not wait for the disk.
func (t *Tenure) Checkpoint(n int, c Checkpoint) error {
	return state.Draft(t.ledger.Store, runKey(t.Name, n, checkpointFile), c)
}
