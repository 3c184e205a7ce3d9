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
	"github.com/walle/walle/cmd/internal/model/place"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// walk runs the phases that are not done, until one fails.
func (x *execution) walk(ctx context.Context) {
	phases, status := x.order.Job.Phases, run.Succeeded
	x.outcome.Stop = run.Exited
	for i := len(x.outcome.Phases); i < len(phases) && status == run.Succeeded; i++ {
		switch x.phase(ctx, i); {
		case x.outcome.Error != "":
			if status = run.Failed; len(phases) > 1 {
				x.outcome.Error = run.PhaseName(phases[i].Name, i) + ": " + x.outcome.Error
			}
		case i+1 < len(phases):
			_ = x.progress() // failing here only makes a loss look less safe than it is
			x.checkpoint(run.Running)
		}
	}
	if x.worker != nil {
		x.unlocked(x.worker.Close)
	}
	x.checkpoint(status)
}

func (x *execution) phase(ctx context.Context, i int) {
	p := x.order.Job.Phases[i]
	record := run.Phase{Name: p.Name, Digest: phaseDigest(x.order.Job, p)}
	if x.worker != nil {
		var err error
		if x.unlocked(func() { err = x.worker.Proceed(ctx) }); err != nil {
			x.fail(ctx, run.Stopped, err.Error())
			return
		}
	}
	if !p.When.IsZero() && x.intact(ctx) {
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
	if x.outcome.Error != "" || !x.intact(ctx) {
		return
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
	var done bool
	switch {
	case p.Prompt != "":
		done = x.prompt(ctx, i, before)
	case p.Fix != nil:
		done = x.fix(ctx, i, before)
	default:
		done = x.command(ctx, p.Run) && x.prove(ctx, before)
	}
	if done {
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
		if x.outcome.Stop, how = x.cutOff(ctx); e.said != "" {
			how += "; its last output was"
		}
	case succeeded(e.Result):
		return true
	case e.Signal != 0:
		x.outcome.Signal = strings.TrimPrefix(how, "killed by ")
	}
	x.outcome.Error = x.sh.explain(e, how+x.sh.likelyCause(e))
	return false
}

// prove reports whether the current phase's proofs all hold, and fails the run if not.
func (x *execution) prove(ctx context.Context, before *proof.Check) bool {
	missing := x.verify(ctx, before)
	if missing != "" {
		x.fail(ctx, run.Unverified, "unverified: "+missing)
	}
	return missing == ""
}

// verify checks the current phase's proofs, and returns what is missing.
func (x *execution) verify(ctx context.Context, before *proof.Check) string {
	evidence, artifacts := before.Verify(ctx, x.sh.test)
	var missing []string
	for i := range evidence {
		e := &evidence[i]
		if e.Check, e.Detail = x.sh.masker.String(e.Check), x.sh.masker.String(e.Detail); !e.OK {
			missing = append(missing, e.Check+": "+e.Detail)
		}
	}
	for i := range artifacts {
		artifacts[i].Path = x.sh.masker.String(artifacts[i].Path)
	}
	p := &x.outcome.Phases[len(x.outcome.Phases)-1]
	p.Evidence, p.Artifacts = evidence, artifacts
	return strings.Join(missing, "\n")
}

// progress durably records the run so far. For a plain run the claim says it all.
func (x *execution) progress() error {
	if len(x.order.Job.Phases) == 1 && x.outcome.Workspace == "" && x.outcome.Agent == nil {
		return nil
	}
	return x.tenure.Progress(x.live.N, run.Outcome{Phases: x.outcome.Phases, Workspace: x.outcome.Workspace, Agent: x.outcome.Agent, Repairs: x.outcome.Repairs})
}

// checkpoint tells an Automation's own processes how far it has come.
func (x *execution) checkpoint(status run.Status) {
	j, agent := x.order.Job, cmp.Or(x.outcome.Agent, &run.Agent{})
	if j.Budget == nil {
		return
	}
	c := ledger.Checkpoint{
		Task: x.sh.masker.String(cmp.Or(j.Description, j.Name)), Completed: []string{}, ModelsTried: agent.Tried(),
		Notes: append([]string{}, agent.Notes...), LastOutput: agent.Answer, Timestamp: x.ledger.Clock.Now(), Status: status,
	}
	done := len(x.outcome.Completed())
	for i := range done {
		c.Completed = append(c.Completed, run.PhaseName(j.Phases[i].Name, i))
	}
	if done < len(j.Phases) {
		c.Phase = run.PhaseName(j.Phases[done].Name, done)
	}
	_ = x.tenure.Checkpoint(x.live.N, c) // the job's record is what counts
}

// intact reports whether the accepted files are as they were, and fails the run if not.
func (x *execution) intact(ctx context.Context) bool {
	if len(x.frozen) == 0 {
		return true
	}
	now := inspect.Frozen(x.order.Job)
	for _, f := range x.frozen {
		if !slices.Contains(now, f) {
			x.fail(ctx, run.Exited, "not started: "+f.Path+" changed during the run, and has not been accepted")
			return false
		}
	}
	return true
}

func phaseDigest(j *spec.Job, p spec.Phase) string {
	if p.Fix != nil {
		p.Run = p.Fix.Verify
	}
	return job.Digest(fmt.Sprintf("%q %q", p.Run.Script+p.Prompt, place.Of(j).Command(p.Run).Argv))
}
