package keeper

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/engine/proof"
	"github.com/walle/walle/cmd/internal/engine/workspace"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// fix has the worker carry out the current phase, and reports whether its check and its proofs pass.
func (x *execution) fix(ctx context.Context, i int, before *proof.Check) bool {
	j, record := x.order.Job, x.outcome.Repair(i)
	x.outcome.ExitCode = nil
	var stop run.Stop
	var message string
	x.unlocked(func() { stop, message = x.worker.Fix(ctx, record) })
	if len(j.Phases[i].Fix.Tracks) > 0 && !j.KeepChildren && len(proc.EndChildren()) > 0 { // what slipped away from a track
		x.haunted.Store(true)
	}
	if message != "" {
		x.fail(ctx, stop, x.sh.masker.String(message))
		return false
	}
	proven, p := x.prove(ctx, before), &x.outcome.Phases[i]
	p.Evidence = slices.Insert(p.Evidence, 0, run.Evidence{Check: x.sh.masker.String("verify " + j.Phases[i].Fix.Verify.String()), OK: true, Detail: "it passed"})
	return proven
}

// RecordRepair makes a fix's progress durable. It is safe to call from any goroutine.
func (s *Stage) RecordRepair(r run.Repair) error {
	s.x.mu.Lock()
	defer s.x.mu.Unlock()
	s.x.outcome.Repairs = run.WithRepair(s.x.outcome.Repairs, r)
	return s.x.progress()
}

// Fork returns a stage with an environment of its own, whose processes can run at
// the same time as those of other forks.
func (s *Stage) Fork() *Stage {
	fork, sh := *s, *s.sh
	sh.base.Env, sh.base.Alongside, sh.waiting = slices.Clone(sh.base.Env), true, nil
	fork.sh = &sh
	return &fork
}

// Checkout moves a fork to a worktree of its own at a commit, in place of any that
// was there. If the job is confined, the fork can then write in no other.
func (s *Stage) Checkout(ctx context.Context, at, commit string) error {
	j, sh := s.Order.Job, s.sh
	place, err := workspace.Prepare(ctx, spec.Workspace{Mode: spec.Worktree, Path: j.Workspace.Path, Ref: commit}, j.Dir, at, sh.git)
	if err == nil && sh.roots != nil {
		sh.temp = filepath.Join(sh.temp, filepath.Base(at))
		sh.roots, err = append(slices.Clone(j.Permissions.WriteRoots), sh.temp), os.MkdirAll(sh.temp, 0o700)
		sh.setenv("TMPDIR", sh.temp)
	}
	sh.enter(place)
	s.Dir, s.Temp, s.Roots = place.Dir, sh.temp, sh.roots
	return err
}
