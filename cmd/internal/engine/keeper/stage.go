package keeper

import (
	"context"
	"io"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/engine/proof"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// Agents carries out prompts. main supplies it, so that the engine knows nothing of models.
type Agents interface {
	// Obstacle says why a job's prompts could not start now, if they could not.
	Obstacle(*ledger.Ledger, *spec.Job, job.Record) *job.Obstacle
	// Attend takes on one run.
	Attend(*Stage) (Worker, error)
}

// A Worker attends one run of a job that has prompts or fixes.
type Worker interface {
	// Proceed returns when the next phase may start, or an error if a person cancelled the run.
	Proceed(context.Context) error
	// Prompt carries out a phase. prove checks its proofs, and returns what is missing.
	// The message is empty on success.
	Prompt(ctx context.Context, phase int, prove func() string) (stop run.Stop, message string)
	// Fix carries out a phase that is a fix, going on from its record.
	Fix(ctx context.Context, record run.Repair) (stop run.Stop, message string)
	Close()
}

// A Stage is what a keeper offers a Worker.
type Stage struct {
	Ledger *ledger.Ledger
	Order  Order
	Live   job.Live
	Before job.Record // as of the claim
	Agent  run.Agent  // what it takes over from an earlier run
	Dir    string
	Temp   string
	Roots  []string // where the job may write
	Masker *mask.Masker

	x  *execution
	sh *shell
}

// Env returns the environment of the run's commands.
func (s *Stage) Env() []string { return slices.Clone(s.sh.base.Env) }

// Setenv adds to that environment. It is for use in Attend.
func (s *Stage) Setenv(name, value string) { s.sh.setenv(name, value) }

// Exec runs one of the run's processes, confined and logged like any other, but
// able to write in writable too, and if the job only plans, nowhere else. c's own
// writers get all of its output, unmasked.
func (s *Stage) Exec(ctx context.Context, c proc.Command, writable []string, unlogged func(line []byte) bool) (proc.Result, error) {
	sh := *s.sh
	if a := s.Order.Job.Agent; a != nil && a.Plan {
		sh.roots = []string{sh.temp}
	}
	sh.roots, sh.waiting = slices.Concat(sh.roots, writable), nil
	stdout, stderr := &lines{w: sh.stdout, skip: unlogged}, &lines{w: sh.stderr, skip: unlogged}
	defer stdout.flush()
	defer stderr.flush()
	sh.stdout, sh.stderr = stdout, stderr
	e := sh.run(ctx, spec.Command{Argv: c.Argv}, func(own *proc.Command) {
		own.Dir, own.Env, own.Stdin, own.Timeout = c.Dir, c.Env, c.Stdin, c.Timeout
		own.Stdout, own.Stderr = tee(own.Stdout, c.Stdout), tee(own.Stderr, c.Stderr)
	})
	if len(e.Survivors) > 0 {
		s.x.haunted.Store(true)
	}
	return e.Result, e.notBegun
}

func tee(first, second io.Writer) io.Writer {
	if second == nil {
		return first
	}
	return io.MultiWriter(first, second)
}

// Say puts a line in the run's log, for what no process printed.
func (s *Stage) Say(text string) { _, _ = io.WriteString(s.sh.stdout, s.Masker.String(text)+"\n") }

// Record makes the work so far durable, and rewrites the checkpoint. It is safe
// to call from any goroutine.
func (s *Stage) Record(a run.Agent) error {
	s.x.mu.Lock()
	defer s.x.mu.Unlock()
	s.x.outcome.Agent = &a
	s.x.checkpoint(run.Running)
	return s.x.progress()
}

// attend gives a job that needs one its worker.
func (x *execution) attend(record job.Record) (err error) {
	if j := x.order.Job; j.Agent == nil && !slices.ContainsFunc(j.Phases, func(p spec.Phase) bool { return p.Fix != nil }) {
		return nil
	}
	if x.outcome.Agent == nil {
		x.outcome.Agent = &run.Agent{}
	}
	stage := &Stage{
		Ledger: x.ledger, Order: x.order, Live: x.live, Before: record, Agent: *x.outcome.Agent,
		Dir: x.sh.base.Dir, Temp: x.sh.temp, Roots: x.sh.roots, Masker: x.sh.masker, x: x, sh: x.sh,
	}
	x.sh.waiting = x.unlocked
	x.worker, err = x.agents.Attend(stage)
	return err
}

// unlocked runs f with the outcome open to Stage.Record. Whatever waits on the
// run's processes or its worker must go through it.
func (x *execution) unlocked(f func()) {
	x.mu.Unlock()
	defer x.mu.Lock()
	f()
}

// prompt has the worker carry out the current phase, and reports whether it is proven.
func (x *execution) prompt(ctx context.Context, i int, before *proof.Check) bool {
	x.outcome.ExitCode = nil
	var stop run.Stop
	var message string
	x.unlocked(func() {
		stop, message = x.worker.Prompt(ctx, i, func() string {
			x.mu.Lock()
			defer x.mu.Unlock()
			return x.verify(ctx, before)
		})
	})
	if message != "" {
		x.fail(ctx, stop, x.sh.masker.String(message))
	}
	return message == ""
}
