package keeper

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/state"
)

// take takes a job's lease. In a fleet, a holder that has claimed no run may yet find that
// its host cannot run the job, so it is waited for, or the slot could pass with nobody in it.
func (k *keeper) take(ctx context.Context, o Order) (*ledger.Tenure, error) {
	for began, pause := time.Now(), 10*time.Millisecond; ; pause = min(2*pause, time.Second) {
		tenure, err := k.ledger.Take(ledger.About(o.Job))
		if !errors.Is(err, state.ErrHeld) || k.ledger.Fleet == nil || time.Since(began) > 2*checkTimeout {
			return tenure, err
		}
		r, _ := k.ledger.Record(o.Job.Name) // a new job has none
		if r.Live != nil || r.Waiter != (run.Process{}) || o.Reason == "" && r.Last().FinishedAt.After(o.SeenAt) || !clock.Sleep(ctx, pause) {
			return nil, err
		}
	}
}

// publishKept is for a result whose lease expired while the store was out of reach.
func (s *shift) publishKept(kept ledger.Kept, result Result) (Result, job.Record, error) {
	record, late, err := s.ledger.Deliver(kept)
	switch result.Retiring = true; {
	case err != nil:
		return result, job.Record{}, errors.Join(errors.New("the result of run "+kept.Live.ID()+" is kept on this host for a later tick"), err)
	case late:
		return result, job.Record{}, tooLate(kept.Live)
	}
	return s.published(result, record), record, nil
}

// EndOrphans ends what is left here of a run that another host found lost, and so could not reach.
func EndOrphans(l *ledger.Ledger, r job.Record) {
	lostHere := func(past run.Run) bool { return past.Stop == run.Lost && past.Host == l.Here }
	if !slices.ContainsFunc(r.Recent, lostHere) {
		return
	}
	t := testimonyAt(l.WitnessPath(r.Name))
	if past, err := l.Run(r, t.Run); err != nil || !lostHere(past) {
		return
	}
	if proc.Identity(t.Keeper).Alive() { // it was only cut off or frozen, and ends them itself
		return
	}
	proc.EndLeftovers(t.Marker, t.Leader)
}
