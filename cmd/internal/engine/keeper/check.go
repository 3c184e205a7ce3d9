package keeper

import (
	"context"
	"time"

	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/engine/workspace"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/spec"
)

// checkTimeout bounds `when` and `requires.check`, which run at every tick while they fail.
var checkTimeout = 30 * time.Second

// check adds to Check what a job with prompts may have to wait for.
func (s *shift) check(ctx context.Context, which job.Checks, r job.Record) *job.Obstacle {
	j := s.order.Job
	obstacle := Check(ctx, s.order, which, s.ledger.TempPath(j.Name), s.ledger.Clock.Now())
	if obstacle != nil || !which.When || j.Agent == nil {
		return obstacle
	}
	if job.Pooled(j) {
		pool, err := s.ledger.Pool(*j.Budget)
		if err != nil {
			return &job.Obstacle{State: job.NeedsSetup, Detail: "what its pool has spent is unknown; delete the record to start it from nothing: " + err.Error()}
		} else if refusal := pool.Refusal(*j.Budget, s.ledger.Today(s.order.Settings)); refusal != "" {
			return &job.Obstacle{State: job.Waiting, Cause: job.EmptyPool, Detail: refusal}
		}
	}
	if s.order.Reason != "" {
		r.Again = nil // a person's run starts with the whole chain
	}
	return s.agents.Obstacle(s.ledger, j, r)
}

// Check tests the preconditions of an order's job, and returns the first that is
// unmet. It records nothing. temp is a path that is the caller's alone.
func Check(ctx context.Context, o Order, which job.Checks, temp string, now time.Time) *job.Obstacle {
	j := o.Job
	if missing := inspect.Missing(j, now); missing != "" {
		return &job.Obstacle{State: job.NeedsSetup, Detail: missing}
	}
	sh, err := newShell(o, temp)
	defer sh.close()
	if err != nil {
		return &job.Obstacle{State: job.NeedsSetup, Detail: err.Error()}
	}
	sh.base.Timeout = checkTimeout
	if j.Workspace.Mode == spec.Current {
		sh.enter(workspace.Place{Dir: j.Dir, Writable: []string{j.Dir}})
	}
	if !j.Requires.Check.IsZero() {
		if ok, detail := sh.test(ctx, j.Requires.Check); !ok {
			return &job.Obstacle{State: job.NeedsSetup, Detail: "requires.check failed: " + detail}
		}
	}
	if which.When && !j.When.IsZero() {
		if ok, detail := sh.test(ctx, j.When); !ok {
			return &job.Obstacle{State: job.Waiting, Detail: "`when` is not met: " + detail}
		}
	}
	return nil
}
