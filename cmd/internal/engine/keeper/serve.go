package keeper

import (
	"context"
	"errors"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/state"
)

// A shift is one order being served, under its job's lease.
type shift struct {
	*keeper
	order  Order
	tenure *ledger.Tenure

	checked  job.Checks
	obstacle *job.Obstacle
	waited   bool // it has been the record's Waiter, so a person may have cancelled it
}

func (k *keeper) serve(ctx context.Context, o Order) Result {
	tenure, err := k.take(ctx, o)
	if errors.Is(err, state.ErrHeld) {
		return Result{Reason: job.Running}
	} else if err != nil {
		return Result{Error: err.Error()}
	}
	defer tenure.Release()

	s := &shift{keeper: k, order: o, tenure: tenure}
	result, record, err := s.work(ctx)
	if record.Name != "" {
		result.NextAt = record.NextChance(o.Job, k.ledger.Clock.Now())
		if err == nil {
			err = k.ledger.Settle(record, o.Settings.Retention.Runs)
		}
	}
	if err != nil {
		result.Error = err.Error()
	}
	return result
}

func (s *shift) work(ctx context.Context) (Result, job.Record, error) {
	if result, record, err := s.hurry(ctx); result.Run != nil || err != nil {
		return result, record, err
	}
	seen, changed, err := s.look(ctx)
	if err != nil || ctx.Err() != nil {
		return Result{Reason: job.Queued}, job.Record{}, err
	}
	d := s.decide(&seen, s.ledger.Clock.Now())
	result := Result{Reason: d.Reason}
	if d.Run {
		seat, refusal, err := s.sit(ctx)
		if err != nil {
			return Result{}, job.Record{}, err
		}
		if refusal == nil {
			defer seat.leave()
			return s.start(ctx, seat)
		}
		if result = *refusal; result.Reason == job.Running {
			return result, job.Record{}, noteLeftovers(s.ledger, s.tenure, true)
		}
	}
	if changed {
		seen, err = s.ledger.Edit(s.order.Job.Name, s.observe)
	}
	if s.obstacle != nil && (result.Reason == s.obstacle.Reason() || result.Reason == job.Elsewhere) {
		result.Detail = s.obstacle.Detail
	}
	return result, seen, err
}

// hurry goes straight to the claim when a tick has just found a job due that has
// nothing to check first. Reading the record once more would be a tenth of a short run.
func (s *shift) hurry(ctx context.Context) (Result, job.Record, error) {
	if j := s.order.Job; s.order.Reason != "" || j.Schedule.IsZero() || job.AllChecks(j).Any() {
		return Result{}, job.Record{}, nil
	}
	seat, refusal, err := s.sit(ctx)
	if refusal != nil || err != nil {
		return Result{}, job.Record{}, err
	}
	defer seat.leave()
	return s.start(ctx, seat)
}

// look recovers a lost run, tests the job's preconditions, and returns the record
// as it would then be.
func (s *shift) look(ctx context.Context) (seen job.Record, changed bool, err error) {
	j := s.order.Job
	rehearse := func() { seen, changed, err = s.ledger.Rehearse(j.Name, s.observe) }
	if rehearse(); err == nil && NeedsRecovery(seen) {
		if err = recoverLost(s.ledger, s.tenure); err == nil {
			rehearse()
		}
	}
	for parked := s.order.Reason == ""; parked && err == nil; {
		if parked, err = s.ledger.ParkIfDamaged(j.Name, seen.NextTrigger(j, s.ledger.Clock.Now())); parked {
			rehearse()
		}
	}
	checks := seen.NeedsCheck(j, s.ledger.Clock.Now())
	if s.order.Reason != "" && seen.BarsCommand(j, s.order.Reason) == "" {
		checks = job.AllChecks(j)
	}
	if err == nil && checks.Any() {
		s.checked, s.obstacle = checks, s.check(ctx, checks, seen)
		rehearse()
	}
	return seen, changed, err
}

// observe brings a record up to date. It starts from when the tick saw the job,
// so that the wait for a keeper cannot make a slot too old.
func (s *shift) observe(r *job.Record, now time.Time) error {
	j, at := s.order.Job, s.order.SeenAt
	if !at.IsZero() && !at.Before(r.At) && at.Before(now) {
		if err := s.ledger.Observe(s.tenure.Subject, r, at); err != nil {
			return err
		}
		r.Owe(j, at)
	}
	if err := s.ledger.Observe(s.tenure.Subject, r, now); err != nil {
		return err
	}
	if s.checked.Any() && !r.Off && r.Aside == "" {
		s.ledger.Check(j, r, s.obstacle, now)
	}
	return nil
}

func (s *shift) decide(r *job.Record, now time.Time) job.Decision {
	j := s.order.Job
	if s.order.Reason == "" {
		d := job.Decide(j, r, now)
		if d.Run && s.checked != job.AllChecks(j) { // it fell due after the checks were chosen
			return job.Decision{Reason: job.NotDue}
		}
		return d
	}
	if s.obstacle != nil {
		return job.Decision{Reason: s.obstacle.Reason()}
	}
	d := job.Command(j, r, s.order.Reason, now)
	if s.order.From > 0 {
		from, _ := s.ledger.Run(*r, s.order.From) // if it is gone, resuming says so
		d.Work = run.Work{Slot: from.Slot, Trigger: from.Trigger, From: s.order.From}
	}
	return d
}

// start decides again and claims inside one record update, and then runs the job.
func (s *shift) start(ctx context.Context, seat *seat) (Result, job.Record, error) {
	var d job.Decision
	marker := proc.NewMarker()
	record, err := s.tenure.Claim(func(r *job.Record, now time.Time) error {
		if err := s.observe(r, now); err != nil {
			return err
		}
		if d = (job.Decision{Reason: job.Queued}); s.waited && r.Waiter != s.self {
			return nil
		}
		r.Waiter = run.Process{}
		if d = s.decide(r, now); !d.Run {
			return nil
		}
		if j := s.order.Job; job.Pooled(j) {
			if refusal, err := s.ledger.Reserve(*j.Budget, run.ID(j.Name, r.LastRun+1), s.ledger.Today(s.order.Settings)); err != nil || refusal != "" {
				if d = (job.Decision{Reason: job.OverBudget}); err == nil { // another job took the last of it since the check
					r.Check(j, &job.Obstacle{State: job.Waiting, Cause: job.EmptyPool, Detail: refusal}, now)
				}
				return err
			}
		}
		r.Claim(s.order.Job, d, s.self, marker, now)
		return nil
	})
	if err != nil || !d.Run {
		return Result{Reason: d.Reason}, record, err
	}
	live := *record.Live
	s.report(Report{Started: &live.Run})
	outcome := s.execute(ctx, record, seat)
	return s.publish(ctx, live, outcome)
}

// publish commits the result. While the store fails, the keeper holds its lease
// and tries again, so that a finished run is never taken for a lost one.
func (s *shift) publish(ctx context.Context, live job.Live, o run.Outcome) (Result, job.Record, error) {
	result := Result{Reason: live.Reason, Run: &live.Run}
	kept, keeping := ledger.Kept{Live: live, Outcome: o, Followers: s.order.Followers}, false
	if s.ledger.Fleet != nil {
		kept.At = s.ledger.Clock.Now()
	}
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		record, err := s.tenure.Publish(live, kept.Ending())
		if err != nil && s.ledger.Fleet != nil && !keeping { // this host's disk may outlast its keeper
			keeping = s.ledger.Keep(kept) == nil
		}
		switch {
		case err == nil && keeping:
			return s.published(result, record), record, s.ledger.Unkeep(kept)
		case err == nil:
			return s.published(result, record), record, nil
		case ledger.Fenced(err) && s.ledger.Fleet != nil:
			return s.publishKept(kept, result)
		case ledger.Fenced(err):
			return result, job.Record{}, errors.Join(tooLate(live), s.ledger.Late(live, o))
		case ctx.Err() != nil && result.Retiring:
			return result, job.Record{}, err
		case !result.Retiring:
			result.Retiring = true
			early := result
			early.Error = "the result of run " + live.ID() + " is not recorded yet; its keeper goes on trying: " + err.Error()
			s.report(Report{Result: &early})
		}
		time.Sleep(pause)
	}
}

func (s *shift) published(result Result, record job.Record) Result {
	if done, err := s.ledger.Run(record, result.Run.N); err == nil {
		result.Run = &done
	}
	return result
}

func tooLate(live job.Live) error {
	return errors.New("the result of run " + live.ID() + " came too late, and was refused")
}
