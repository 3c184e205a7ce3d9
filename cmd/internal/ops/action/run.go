package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/walle/walle/cmd/internal/agent/route"
	"github.com/walle/walle/cmd/internal/engine/catalog"
	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/spec"
)

// ErrNotFailing refuses a probe of a job that has nothing to recover from.
var ErrNotFailing = errors.New("it is not failing, so there is nothing to probe")

// A Request is a person's wish to start a job now.
type Request struct {
	Name   string
	Reason run.Reason // Manual or Probe
	From   string     // the id of a run to go on from

	stay bool // it waits for a seat even if this process ends
}

// Run has a keeper run a job, passes on its reports, and returns the finished run.
// If ctx ends first, the run is cancelled. An error with a run means that walle
// could not record all of it.
func Run(ctx context.Context, s *site.Site, req Request, hear func(keeper.Report)) (*run.Run, error) {
	j, err := s.Job(req.Name)
	if err != nil {
		return nil, err
	}
	order := keeper.NewOrder(s.Set, j, catalog.Followers(s.Set)[j.Name])
	order.Reason, order.Stay = req.Reason, req.stay
	if order.From, err = vet(s, j, req); err != nil {
		return nil, err
	}
	for _, r := range view.Or(j.Agent).Routes {
		if req.Reason == run.Probe {
			_, _ = route.Reprobe(s.Ledger, r.Provider.Name) // if not, the refusal says when they are due
		}
	}
	client, err := keeper.Start(s.Ledger)
	if err != nil {
		return nil, err
	}
	defer client.Close()

	stop := context.AfterFunc(ctx, client.Withdraw)
	defer func() { stop() }()
	result, err := client.Do(order, func(r keeper.Report) {
		if r.Started != nil {
			stop()
			stop = context.AfterFunc(ctx, func() { _, _ = askToStop(s, ledger.About(j), r.Started.N) })
		}
		hear(r)
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w\n  hint: the next tick recovers the run, if it had started", j.Name, err)
	case result.Error != "":
		return result.Run, errors.New(result.Error)
	case result.Run != nil:
		return result.Run, nil
	case ctx.Err() != nil:
		return nil, errors.New("interrupted before it started")
	}
	return nil, notStarted(s, j, result)
}

// vet refuses what is plainly not to be done, and returns the n of the run to go on from.
func vet(s *site.Site, j *spec.Job, req Request) (from int, err error) {
	r, _, err := s.Peek(ledger.About(j))
	switch {
	case err != nil || s.Barred != nil:
		return 0, cmp.Or(s.Barred, err)
	case r.Aside != "":
		return 0, notHere(s, j, r)
	case keeper.HasWaiter(r):
		return 0, refusal(s, j)
	case req.Reason == run.Probe && r.BarsCommand(j, run.Probe) == "" && !r.Ailing():
		return 0, ErrNotFailing
	case req.From == "":
		return 0, nil
	}
	old, _, err := s.Find(req.From)
	switch {
	case err != nil:
		return 0, err
	case old.Job != j.Name:
		return 0, site.Usagef("%s is not a run of %s", old.ID(), j.Name)
	case s.Elsewhere(old) && old.Workspace != "":
		return 0, fmt.Errorf("the workspace of run %s is on %s\n  hint: go on from it there", old.ID(), old.Host)
	case old.Status == run.Running || old.Status == run.Succeeded:
		return 0, fmt.Errorf("run %s has not stopped short, so there is nothing to go on from", old.ID())
	}
	for _, later := range r.Recent {
		if later.From == old.N && later.Status == run.Succeeded {
			return 0, fmt.Errorf("run %s already went on from %s and finished the work, so its phases would run twice", later.ID(), old.ID())
		}
		if later.From == old.N && len(later.Completed()) > len(old.Completed()) {
			return 0, fmt.Errorf("run %s already went on from %s, and its phases would run twice\n  hint: use --from %[1]s", later.ID(), old.ID())
		}
	}
	start, err := keeper.Resumable(s.Ledger, j, r, old.N)
	if err == nil && len(start.Phases) == len(j.Phases) {
		err = fmt.Errorf("every phase of run %s is complete, so there is nothing left to run", old.ID())
	}
	return old.N, err
}

func notHere(s *site.Site, j *spec.Job, r job.Record) error {
	why, hint := view.Aside(j, &r, s.Here)
	return fmt.Errorf("%s cannot run here: %s\n  hint: %s", j.Name, why, hint)
}

func notStarted(s *site.Site, j *spec.Job, result keeper.Result) error {
	switch result.Reason {
	case job.IsNeedsSetup:
		if s.Fleet != nil {
			return fmt.Errorf("%s needs setup on %s: %s\n  hint: mend that, or run it on another host", j.Name, s.Here, result.Detail)
		}
		return fmt.Errorf("%s needs setup: %s", j.Name, result.Detail)
	case job.IsWaiting:
		if r, _ := s.Record(j.Name); r.Obstacle != nil && r.Obstacle.Cause == job.NoRoute {
			return fmt.Errorf("%s did not run: %s\n  hint: if that is mended, `walle probe %[1]s` tries now", j.Name, result.Detail)
		}
		return fmt.Errorf("%s did not run: %s", j.Name, result.Detail)
	case job.Queued:
		return fmt.Errorf("%s did not run: it was cancelled while it waited", j.Name)
	case job.OverBudget:
		r, _ := s.Record(j.Name) // it was just written
		return fmt.Errorf("%s did not run: %s\n  hint: walle report budgets", j.Name, r.Refusal(j))
	case job.Running:
		if r, err := s.Record(j.Name); err == nil && !keeper.NeedsRecovery(r) {
			return fmt.Errorf("%s did not run: a tick is just starting or checking it\n  hint: try again in a moment", j.Name)
		}
	}
	return refusal(s, j)
}

// Cancel stops a job's live run, or the run with an id, and returns it once it has
// ended. With no live run it drops the work that waits to start, and returns nil.
func Cancel(ctx context.Context, s *site.Site, nameOrID string) (*run.Run, error) {
	name, n, isID := run.ParseID(nameOrID)
	if !isID {
		name, n = nameOrID, 0
	}
	subject, err := s.Subject(name)
	if err != nil {
		return nil, err
	}
	live, err := askToStop(s, subject, n)
	if err != nil || live == nil {
		return nil, err
	}
	ctx, stop := context.WithTimeout(ctx, 20*time.Second)
	defer stop()
	for ctx.Err() == nil {
		if _, err := keeper.RecoverIfLost(s.Ledger, subject); err != nil {
			return nil, err
		}
		if r, err := s.Record(subject.Name); err == nil && (r.Live == nil || r.Live.N != live.N) {
			done, err := s.Run(r, live.N)
			return &done, errors.Join(err, s.Settle(r, s.Set.Settings.Retention.Runs))
		}
		time.Sleep(50 * time.Millisecond)
	}
	if s.Elsewhere(live.Run) {
		return nil, fmt.Errorf("run %s has been told to stop, but has not ended yet\n  hint: its keeper is pid %d on %s", live.ID(), live.Keeper.PID, live.Host)
	}
	return nil, fmt.Errorf("run %s has been told to stop, but has not ended yet\n  hint: its keeper is pid %d", live.ID(), live.Keeper.PID)
}

// askToStop asks run n to stop, or with an n of 0 whatever is live or waiting.
func askToStop(s *site.Site, subject ledger.Subject, n int) (*job.Live, error) {
	r, err := s.Step(subject, func(r *job.Record, now time.Time) error {
		if n != 0 && (r.Live == nil || r.Live.N != n) {
			return fmt.Errorf("run %s is not running", run.ID(subject.Name, n))
		}
		if !r.Cancel(now) {
			return fmt.Errorf("%s is not running, and nothing waits to start\n  hint: to stop later runs, use `walle disable %[1]s`", subject.Name)
		}
		return nil
	})
	if err != nil || r.Live == nil {
		return nil, err
	}
	if err := keeper.Nudge(s.Ledger, r.Live); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return nil, fmt.Errorf("cannot reach the keeper of run %s: %w", r.Live.ID(), err)
	}
	return r.Live, nil
}
