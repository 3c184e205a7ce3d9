package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func runCommand() command {
	return command{
		name: "run", args: "NAME", summary: "run a job now, and show its output", json: true,
		about: "It works whatever the schedule or the breaker says, and even on a disabled job; a success\n" +
			"resets the breaker. It waits for a seat and for the job's lock, and it honours `requires`,\n" +
			"`when`, a hold, acceptance and the budget. Ctrl-C cancels the run. It exits 1 on failure.",
		example: "walle run backup",
		flags:   []cli.Flag{&cli.StringFlag{Name: "from", Usage: "go on after the last phase that `RUN` completed"}},
		run: onSite(func(c *call, s *site.Site) error {
			return startRun(c, s, action.Request{Name: c.arg(), Reason: run.Manual, From: c.String("from")})
		}),
	}
}

func probeCommand() command {
	return command{
		name: "probe", args: "NAME", summary: "try a failing job again now", json: true,
		about:   "A success closes its breaker. A failure uses up none of its scheduled probes, and exits 1.",
		example: "walle probe sync",
		run: onSite(func(c *call, s *site.Site) error {
			err := startRun(c, s, action.Request{Name: c.arg(), Reason: run.Probe})
			if errors.Is(err, action.ErrNotFailing) {
				return fmt.Errorf("%s: %w\n  hint: to run it anyway, use `walle run %[1]s`", c.arg(), err)
			}
			return err
		}),
	}
}

func startRun(c *call, s *site.Site, req action.Request) error {
	ctx, stop := interruptible()
	defer stop()
	stdout := os.Stdout
	if c.Bool("json") {
		stdout = os.Stderr
	}
	shown := readable(stdout, hasPrompts(s, req.Name))
	stderr := io.Writer(os.Stderr)
	if hasPrompts(s, req.Name) {
		stderr = shown // so that start-up warnings are folded
	}
	done, err := action.Run(ctx, s, req, func(r keeper.Report) {
		if r.Queued != "" {
			note("waiting: %s", r.Queued)
		}
		_, _ = shown.Write(r.Stdout)
		_, _ = stderr.Write(r.Stderr)
	})
	if _ = shown.Close(); done == nil {
		return err
	}
	if done.Agent != nil {
		writeReport(view.RunOf(s.Ledger, *done))
	}
	if c.Bool("json") {
		err = errors.Join(err, show(c, view.RunOf(s.Ledger, *done), nil))
	}
	warnIfHalfDone(s, *done)
	pointToInbox(s, *done)
	deliver(ctx, s, done.Job)
	summary := done.ID() + " " + outcome(newPage(os.Stderr), *done)
	if done.Status != run.Succeeded && done.Status != run.Running {
		return errors.Join(fmt.Errorf("%s: %s", summary, done.Error), err)
	}
	note("%s", summary)
	return err
}

// pointToInbox is for a run that finished another's work, which closes no incident.
func pointToInbox(s *site.Site, r run.Run) {
	if r.From == 0 || r.Status != run.Succeeded {
		return
	}
	if item, err := s.Item(run.ID(r.Job, r.From)); err == nil {
		note("run %s is still in the inbox; `walle inbox review %[1]s` closes it", item.ID)
	}
}

// deliver never fails a command: the next tick tries again.
func deliver(ctx context.Context, s *site.Site, name string) {
	warnings, err := action.Deliver(ctx, s, name)
	for _, warning := range warnings {
		note("%s", warning)
	}
	if err != nil {
		note("its alerts wait for the next tick: %v", err)
	}
}

// writeReport says what an agent's run changed, how that was checked, and what it used.
func writeReport(r view.Run) {
	p := newPage(os.Stderr)
	defer p.Flush()
	var checks []string
	for _, e := range r.Summary.Completion.Evidence {
		checks = append(checks, e.Check+": "+words.Line(e.Detail, 200))
	}
	p.line("")
	for _, repair := range r.Repairs {
		writeRepair(p, repair)
	}
	p.field("models", strings.Join(r.ModelsTried, ", "))
	p.field("changes", cmp.Or(strings.Join(r.Changes, "\n"), "none in its workspace"))
	if len(checks) > 0 || len(r.Repairs) == 0 { // a fix that stopped has said how its check went
		p.field("checks", cmp.Or(strings.Join(checks, "\n"), "none"))
	}
	if len(r.Attempts) > 0 {
		p.field("usage", r.Usage.String())
	}
}
