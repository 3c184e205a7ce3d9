package keeper

import (
	"fmt"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// Resumable returns what a run that goes on from run n starts with: that run's
// completed phases and its workspace. A phase that a person has reconciled as
// completed is one of them.
func Resumable(l *ledger.Ledger, j *spec.Job, r job.Record, n int) (run.Outcome, error) {
	id := run.ID(j.Name, n)
	from, err := l.Run(r, n)
	if err != nil {
		return run.Outcome{}, fmt.Errorf("run %s is not in the history", id)
	}
	if l.Elsewhere(from) && from.Workspace != "" {
		if len(from.Completed()) == 0 || job.Repeatable(j) {
			return run.Outcome{}, nil
		}
		return run.Outcome{}, fmt.Errorf("the workspace of run %s is on %s; go on with it there", id, from.Host)
	}
	done := slices.Clone(from.Completed())
	if review, err := l.Review(j.Name, n); err == nil && review.Resolution == run.Completed && len(done) < len(j.Phases) {
		p := j.Phases[len(done)]
		done = append(done, run.Phase{Name: p.Name, Digest: phaseDigest(j, p), Done: true})
	}
	for i, p := range done {
		if i >= len(j.Phases) || p.Digest != phaseDigest(j, j.Phases[i]) {
			return run.Outcome{}, fmt.Errorf("phase %d has been edited since run %s completed it, so that run cannot be resumed", i+1, id)
		}
	}
	start := run.Outcome{Phases: done, Workspace: from.Workspace}
	for _, repair := range from.Repairs {
		if repair.Phase >= len(done) && repair.Result != "" && !repair.Result.Good() { // it gave up, and a person says to go on
			repair = run.Repair{Phase: repair.Phase, Base: repair.Base}
		}
		start.Repairs = append(start.Repairs, repair)
	}
	return start, nil
}

func (x *execution) resume(r job.Record) (err error) {
	if x.outcome, err = Resumable(x.ledger, x.order.Job, r, x.live.From); err != nil {
		return err
	}
	// A reclaim is the same work, under the same ceilings. A person's run gets its own.
	if from, _ := x.ledger.Run(r, x.live.From); from.Agent != nil {
		if x.outcome.Agent = (&run.Agent{Notes: from.Agent.Notes}); x.live.Reason == run.Reclaim {
			x.outcome.Agent = from.Agent.TakenOver()
		}
	}
	return x.progress()
}
