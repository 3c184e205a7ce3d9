package keeper

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/engine/proof"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// walk runs the phases that are not done, until one fails.
func (x *execution) walk(ctx context.Context) {
	phases := x.order.Job.Phases
	x.outcome.Stop = run.Exited
	for i := len(x.outcome.Phases); i < len(phases); i++ {
		x.checkpoint(run.Running)
		if x.phase(ctx, i); x.outcome.Error != "" {
			if len(phases) > 1 {
				x.outcome.Error = run.PhaseName(x.order.Job.Phases[i].Name, i) + ": " + x.outcome.Error
			}
			x.checkpoint(run.Failed)
			return
		}
		if i+1 < len(phases) {
			_ = x.progress() // failing here only makes a loss look less safe than it is
		}
	}
	x.checkpoint(run.Succeeded)
}

func (x *execution) phase(ctx context.Context, i int) {
	p := x.order.Job.Phases[i]
	record := run.Phase{Name: p.Name, Digest: phaseDigest(p)}
	if changed := x.tampered(); changed != "" {
		x.fail(ctx, run.Exited, "not started: "+changed+" changed during the run, and has not been accepted")
		return
	}
	if !p.When.IsZero() {
		switch e := x.sh.run(ctx, p.When, nil); {
		case e.notBegun != nil || ctx.Err() != nil:
			x.fail(ctx, run.Exited, "its `when` did not finish: "+x.sh.explain(e, e.String()))
			return
		case !e.OK():
			record.Done, record.Skipped = true, true
			x.outcome.Phases = append(x.outcome.Phases, record)
			return
		}
	}
	if ctx.Err() != nil {
		x.fail(ctx, run.Exited, "not started")
		return
	}

	before := proof.Before(p.Proof, x.sh.base.Dir)
	x.outcome.Phases = append(x.outcome.Phases, record)
	if err := x.progress(); err != nil {
		x.outcome.Phases = x.outcome.Phases[:i]
		x.fail(ctx, run.Exited, "not started, because that could not be recorded: "+err.Error())
		return
	}
	if x.command(ctx, p.Run) && x.prove(ctx, before) {
		x.outcome.Phases[i].Done = true
	}
}

// command runs a phase's own command, and reports whether it succeeded.
func (x *execution) command(ctx context.Context, command spec.Command) bool {
	j := x.order.Job
	succeeded := func(r proc.Result) bool { return !r.Cancelled && slices.Contains(j.OKExitCodes, r.ExitCode) }
	e := x.sh.run(ctx, command, func(c *proc.Command) {
		c.Stdin = j.Stdin
		c.KeepChildren = func(r proc.Result) bool { return j.KeepChildren && succeeded(r) }
	})
	x.outcome.ExitCode = nil
	if e.ExitCode >= 0 && !e.Cancelled {
		x.outcome.ExitCode = &e.ExitCode
	}
	how := e.String()
	switch {
	case e.notBegun != nil:
		x.outcome.Phases = x.outcome.Completed()
	case e.Cancelled:
		x.outcome.Stop, how = x.cutOff(ctx)
	case succeeded(e.Result):
		return true
	case e.Signal != 0:
		x.outcome.Signal = strings.TrimPrefix(how, "killed by ")
	}
	x.outcome.Error = x.sh.explain(e, how)
	return false
}

// prove checks the current phase's proofs, and reports whether they all hold.
func (x *execution) prove(ctx context.Context, before *proof.Check) bool {
	p := &x.outcome.Phases[len(x.outcome.Phases)-1]
	p.Evidence, p.Artifacts = before.Verify(ctx, x.sh.test)
	var missing []string
	for i := range p.Evidence {
		e := &p.Evidence[i]
		if e.Check, e.Detail = x.sh.masker.String(e.Check), x.sh.masker.String(e.Detail); !e.OK {
			missing = append(missing, e.Check+": "+e.Detail)
		}
	}
	for i := range p.Artifacts {
		p.Artifacts[i].Path = x.sh.masker.String(p.Artifacts[i].Path)
	}
	if len(missing) > 0 {
		x.fail(ctx, run.Unverified, "unverified: "+strings.Join(missing, "\n"))
	}
	return len(missing) == 0
}

// progress durably records the phases so far. For a plain run the claim says it all.
func (x *execution) progress() error {
	if len(x.order.Job.Phases) == 1 && x.outcome.Workspace == "" {
		return nil
	}
	return x.tenure.Progress(x.live.N, run.Outcome{Phases: x.outcome.Phases, Workspace: x.outcome.Workspace})
}

func (x *execution) checkpoint(status run.Status) {
	j := x.order.Job
	if j.Budget == nil {
		return
	}
	c := ledger.Checkpoint{Task: cmp.Or(j.Description, j.Name), Completed: []string{}, Timestamp: x.ledger.Clock.Now(), Status: status}
	done := len(x.outcome.Completed())
	for i := range done {
		c.Completed = append(c.Completed, run.PhaseName(j.Phases[i].Name, i))
	}
	if done < len(j.Phases) {
		c.Phase = run.PhaseName(j.Phases[done].Name, done)
	}
	if path, err := x.tenure.Checkpoint(x.live.N, c); err == nil {
		x.sh.setenv("WALLE_CHECKPOINT", path)
	}
}

// tampered names an accepted file that has changed since the run began, if any.
func (x *execution) tampered() string {
	if len(x.frozen) == 0 || len(x.outcome.Phases) == 0 {
		return ""
	}
	now := inspect.Frozen(x.order.Job)
	for _, f := range x.frozen {
		if !slices.Contains(now, f) {
			return f.Path
		}
	}
	return ""
}

func phaseDigest(p spec.Phase) string {
	return job.Digest(fmt.Sprintf("%q %q", p.Run.Script, p.Run.Argv))
}
