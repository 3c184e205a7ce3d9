package action

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
)

// ErrOnlyARunCanTell refuses a recheck of setup that no requirement describes.
var ErrOnlyARunCanTell = errors.New("its last run said that it needs setup, so only another run can tell")

// MayCheck reports whether a job has requirements, and the authority to test them.
func MayCheck(j *spec.Job, r job.Record) bool {
	return j != nil && len(j.Problems) == 0 && !r.Off && r.Aside == "" && r.Unaccepted == "" && r.Damage == nil && job.AllChecks(j).Requires
}

// Check tests a job's preconditions from this process, and records nothing.
func Check(ctx context.Context, s *site.Site, j *spec.Job, which job.Checks) *job.Obstacle {
	temp, err := os.MkdirTemp("", "walle-check-")
	if err != nil {
		return &job.Obstacle{State: job.NeedsSetup, Detail: err.Error()}
	}
	defer os.RemoveAll(temp)
	return keeper.Check(ctx, keeper.NewOrder(s.Set, j, nil), which, temp+"/tmp", s.Clock.Now())
}

// Retest tests the requirements of a job for which MayCheck holds, and records what it finds.
func Retest(ctx context.Context, s *site.Site, j *spec.Job, seen job.Record) error {
	obstacle := Check(ctx, s, j, job.Checks{Requires: true, When: seen.NeedsCheck(j, s.Clock.Now()).When})
	if ctx.Err() != nil {
		return ctx.Err() // a check that was cut off has found nothing
	}
	return step(s, ledger.About(j), func(r *job.Record, now time.Time) error {
		s.Check(j, r, obstacle, now)
		return nil
	})
}

// Recheck is Retest for the job of a name. It never runs the job.
func Recheck(ctx context.Context, s *site.Site, name string) error {
	j, err := s.Job(name)
	if err != nil {
		return err
	}
	r, _, err := s.Peek(ledger.About(j))
	switch {
	case err != nil:
		return err
	case r.Off || r.Unaccepted != "" || r.Damage != nil:
		return refusal(s, j)
	case r.Aside != "":
		return notHere(s, j, r)
	case r.SetupNeeded() != "" && (r.Obstacle == nil || !MayCheck(j, r)):
		return ErrOnlyARunCanTell
	case !MayCheck(j, r):
		return nil
	}
	return Retest(ctx, s, j, r)
}
