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
const checkTimeout = 30 * time.Second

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
	if which.When {
		if ok, detail := sh.test(ctx, j.When); !ok {
			return &job.Obstacle{State: job.Waiting, Detail: "`when` is not met: " + detail}
		}
	}
	return nil
}
