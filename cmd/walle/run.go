package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/model/run"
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
	done, err := action.Run(ctx, s, req, func(r keeper.Report) {
		if r.Queued != "" {
			note("waiting: %s", r.Queued)
		}
		_, _ = stdout.Write(r.Stdout)
		_, _ = os.Stderr.Write(r.Stderr)
	})
	if done == nil {
		return err
	}
	if c.Bool("json") {
		err = errors.Join(err, show(c, view.RunOf(s.Ledger, *done), nil))
	}
	summary := done.ID() + " " + outcome(newPage(os.Stderr), *done)
	if done.Status != run.Succeeded && done.Status != run.Running {
		return errors.Join(fmt.Errorf("%s: %s", summary, done.Error), err)
	}
	note("%s", summary)
	return err
}
