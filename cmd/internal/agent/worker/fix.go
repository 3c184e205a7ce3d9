package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/fix"
	"github.com/walle/walle/cmd/internal/agent/route"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/engine/workspace"
	"github.com/walle/walle/cmd/internal/model/budget"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state/live"
)

// Fix runs the repair of a phase, and says what its end means for the run.
func (w *worker) Fix(ctx context.Context, record run.Repair) (run.Stop, string) {
	folder, branch := "fix", "walle/"+strings.Replace(w.Live.ID(), ".", "-", 1)
	if slices.ContainsFunc(w.job.Phases[:record.Phase], func(p spec.Phase) bool { return p.Fix != nil }) {
		folder = fmt.Sprint("fix-phase-", record.Phase+1)
	}
	own := &bench{worker: w, index: record.Phase}
	record, err := fix.Run(ctx, fix.Task{
		Fix: w.job.Phases[record.Phase].Fix, Job: w.job, Run: w.Live.ID(), Branch: branch, Folder: w.Ledger.RunFile(w.Live.Job, w.Live.N, folder),
		Recipes: w.Order.Recipes, Version: w.version, Settings: w.Order.Settings, Ledger: w.Ledger, Masker: w.Masker,
		Say: w.Say, Save: w.RecordRepair, Changed: w.fixed, Bench: own.open,
	}, record)
	if err != nil {
		halt, halted := errors.AsType[fix.Halt](err)
		if w.rule(halt.Verdict); !halted {
			halt.Stop = run.Exited
		}
		return halt.Stop, err.Error()
	}
	switch message, setup := fix.Complaint(record); {
	case record.Result.Good():
		return run.Exited, ""
	case setup:
		w.rule(run.NoSetup)
		return run.Exited, message
	case own.ceiling != "":
		return own.ceiling, message
	default:
		return run.Escalated, message
	}
}

// fixed has a run that is just a fix report its diff, and not what else its checks touched.
func (w *worker) fixed(changes []string) {
	if len(w.job.Phases) == 1 {
		w.changes = func() []string { return changes }
	}
}

// A bench is a worker as one track of a fix sees it.
type bench struct {
	*worker
	index   int      // of the phase
	ceiling run.Stop // that it has come up against
}

// open gives a named track a worker of its own, with its own socket and share of the budget.
func (b *bench) open(ctx context.Context, track, commit string) (fix.Bench, error) {
	if track == "" {
		return b, nil
	}
	j := *b.job
	j.Budget = new(b.trackBudget())
	own := &bench{worker: &worker{Stage: b.Fork(), crew: b.crew, job: &j, track: track, phase: b.index}, index: b.index}
	if track != run.Merge {
		if err := own.Checkout(ctx, b.Ledger.TrackPath(j.Name, track), commit); err != nil {
			return nil, err
		}
	}
	return own, own.listen()
}

// trackBudget divides what earlier phases left between the tracks and their merge.
// It comes out the same for a run that takes this one over.
func (b *bench) trackBudget() spec.Budget {
	b.mu.Lock()
	defer b.mu.Unlock()
	earlier := run.Total(slices.DeleteFunc(b.agent.All(), func(a run.Attempt) bool { return a.Phase == b.index }))
	return budget.Share(*b.job.Budget, earlier.Plus(b.agent.Delegated).Plus(b.agent.Forgone), len(b.job.Phases[b.index].Fix.Tracks)+1)
}

func (b *bench) Top() string { return b.Dir }

func (b *bench) Exec(ctx context.Context, c proc.Command, quiet bool) (proc.Result, error) {
	return b.Stage.Exec(ctx, c, nil, func([]byte) bool { return quiet })
}

// Ask gives each model the same question and the same tree, and no earlier conversation.
func (b *bench) Ask(ctx context.Context, q fix.Question) (string, error) {
	if err := b.Proceed(ctx); err != nil {
		return "", fix.Halt{Stop: run.Stopped, Message: err.Error()}
	}
	p := &phase{worker: b.worker, index: b.index, dir: q.Dir, env: q.Env}
	stop, verdict, message := p.walk(ctx, route.Chain(b.job.Agent), func(ctx context.Context, r spec.Route, answered func()) route.Try {
		if err := q.Reset(); err != nil {
			return route.Try{Class: run.TaskFailed, Error: err.Error(), Final: true}
		}
		p.take(live.Steer)
		return p.settle(ctx, p.attempt(ctx, r, p.fixBrief(q.Prompt), run.Attempt{}, answered))
	})
	if stop.Ceiling() {
		b.ceiling = stop
	}
	if message != "" {
		return "", fix.Halt{Stop: stop, Verdict: verdict, Message: message}
	}
	return p.said, nil
}

func (p *phase) fixBrief(prompt string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	text := conduct + "\n\n"
	for _, told := range p.agent.Told {
		text += "The person who runs this job adds: " + told + "\n\n"
	}
	return text + prompt + "\n"
}

// Close leaves the run's own worker and worktree as they are.
func (b *bench) Close() {
	if b.track != "" {
		b.socket.Close()
	}
	if b.track != "" && b.track != run.Merge {
		_ = workspace.Remove(b.Dir) // its work is in commits, and the job's next fix replaces it
	}
}
