package keeper

import (
	"errors"
	"fmt"
	"time"

	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// NeedsRecovery reports whether there is something to recover, should the job's lease be free.
func NeedsRecovery(r job.Record) bool { return r.Live != nil || r.Leftovers != "" }

// RecoverIfLost recovers a job that NeedsRecovery unless a keeper has it, and
// reports whether it did.
func RecoverIfLost(l *ledger.Ledger, s ledger.Subject) (bool, error) {
	if held, err := l.Store.Held(ledger.JobLease(s.Name)); held || err != nil {
		return false, err
	}
	t, err := l.Take(s)
	if errors.Is(err, state.ErrHeld) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer t.Release()
	return true, recoverLost(l, t)
}

// IsLost reports whether a record's live run has no keeper. It is for showing: a
// loss is only ever recorded by the holder of the lease.
func IsLost(l *ledger.Ledger, r job.Record) bool {
	if r.Live == nil {
		return false
	}
	if held, err := l.Store.Held(ledger.JobLease(r.Name)); held || err != nil {
		return false
	}
	now, err := l.Record(r.Name) // it may just have finished
	return err != nil || now.Live != nil && now.Live.N == r.Live.N
}

// recoverLost deals with a run that is live in the record although the caller holds
// the lease, which means that its keeper is gone. The run's processes are ended
// before the loss is recorded, so that a crash in between forgets nothing.
func recoverLost(l *ledger.Ledger, t *ledger.Tenure) error {
	r, err := l.Step(t.Subject, nil)
	if err != nil {
		return err
	}
	if live := r.Live; live != nil {
		end, kept := l.KeptOutcome(*live)
		if !kept {
			end = job.Ending{Outcome: lost(l, live)}
		}
		if !kept && !l.Elsewhere(live.Run) {
			if ended, _ := proc.EndLeftovers(live.Marker, leaderOf(l.WitnessPath(t.Name), live.Marker)); ended > 0 {
				end.Error += "; walle ended what was still running"
			}
		}
		if _, err := t.Publish(*live, end); err != nil {
			return err
		}
	}
	w, err := takeWitness(l.WitnessPath(t.Name))
	if err != nil {
		return err
	}
	if w != nil {
		w.release(true)
	}
	return noteLeftovers(l, t, w == nil)
}

// noteLeftovers records whether something of an earlier run is still there.
func noteLeftovers(l *ledger.Ledger, t *ledger.Tenure, present bool) error {
	_, err := l.Step(t.Subject, func(r *job.Record, _ time.Time) error {
		if !l.Minds(*r) {
			return nil
		}
		if r.Leftovers, r.LeftoversOn = "", ""; present && l.Fleet != nil {
			r.LeftoversOn = l.Here
		}
		if present {
			r.Leftovers = "a process from an earlier run is still alive and walle cannot end it, so no second copy starts; " +
				"find it with `lsof " + l.WitnessPath(t.Name) + "` and end it"
		}
		return nil
	})
	return err
}

// Foresee returns a job's record as the next keeper would leave it before
// deciding, as far as that can be told without writing or running anything.
// first is what the tick would change before that.
func Foresee(l *ledger.Ledger, j *spec.Job, first ledger.Change) (job.Record, error) {
	s := ledger.About(j)
	r, _, err := l.Rehearse(j.Name, func(r *job.Record, now time.Time) error {
		if IsLost(l, *r) {
			_ = r.Finish(r.Live.N, job.Ending{Outcome: lost(l, r.Live)}, now) // it is the live run
		}
		if err := first(r, now); err != nil {
			return err
		}
		if err := l.Observe(s, r, now); err != nil || !r.NeedsCheck(j, now).Requires {
			return err
		}
		if missing := inspect.Missing(j, now); missing != "" {
			l.Check(j, r, &job.Obstacle{State: job.NeedsSetup, Detail: missing}, now)
		} else if r.Obstacle != nil && r.Obstacle.State == job.NeedsSetup && j.Requires.Check.IsZero() {
			r.Check(j, nil, now)
		}
		return nil
	})
	return r, err
}

func lost(l *ledger.Ledger, live *job.Live) run.Outcome {
	o := live.Outcome
	o.Stop, o.Error = run.Lost, fmt.Sprintf("lost: its keeper (pid %d) died before it recorded a result", live.Keeper.PID)
	if l.Elsewhere(live.Run) {
		o.Error = "lost: host " + live.Host + " stopped renewing its lease before it recorded a result"
	} else if live.Keeper.Boot != proc.Self().Boot {
		o.Error = "lost: the machine restarted during the run"
	}
	return o
}
