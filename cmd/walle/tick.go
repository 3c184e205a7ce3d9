package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/agent/rescue"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/notify"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/engine/tick"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/setup/crontab"
	"github.com/walle/walle/cmd/internal/setup/update"
	"github.com/walle/walle/spec"
)

// unseenVar marks the tick that --detach starts, whose output nobody reads.
const unseenVar = "WALLE_DETACHED"

func tickCommand() command {
	return command{
		name: "tick", summary: "run whatever is due; cron calls this every minute", json: true,
		about: "It waits for the runs that it starts, but killing it harms none of them, and ticks may\n" +
			"overlap. It exits 0 whatever the jobs did, 2 if a recipe is invalid (the others still\n" +
			"run), and 1 if it could not record its work.",
		example: "* * * * * /usr/local/bin/walle tick --quiet --recipes /home/me/ops/recipes",
		flags: []cli.Flag{
			&cli.BoolFlag{Name: "dry-run", Usage: "say what would run; write nothing and run no command"},
			&cli.BoolFlag{Name: "quiet", Aliases: []string{"q"}, Usage: "print only alerts, so that cron mails only those"},
			&cli.BoolFlag{Name: "detach", Usage: "return at once; alerts with no channel are printed by the next tick"},
			&cli.BoolFlag{Name: "loop", Usage: "keep ticking until stopped, where there is no cron"},
		},
		run: runTick,
	}
}

func runTick(c *call) error {
	if c.Bool("dry-run") && (c.Bool("loop") || c.Bool("detach")) || c.Bool("loop") && c.Bool("detach") {
		return site.Usagef("choose one of --dry-run, --detach and --loop")
	}
	if os.Getpid() == 1 { // somebody must reap orphans, and see the keepers out
		self, err := proc.Executable()
		if err != nil {
			return err
		}
		return exit{code: proc.Init(append([]string{self}, os.Args[1:]...))}
	}
	debug.SetGCPercent(200) // so that an idle tick ends before its first collection
	now, err := c.clock()
	if err != nil {
		return err
	}
	recipes, state, err := c.folders()
	if err != nil {
		return err
	}
	o := tick.Options{Ledger: ledger.Open(state, now), Recipes: recipes, Version: currentVersion(), DryRun: c.Bool("dry-run")}
	o.Upkeep = append([]tick.Chore{{Name: "learned rules", Urgent: rescue.Ripe, Do: rescue.Upkeep}}, update.Chores(o.Version)...)
	o.Crontab = func() tick.Crontab { return crontab.NewLookout(recipes) }
	out := &tickOutput{call: c, ledger: o.Ledger, page: newPage(os.Stdout)}
	switch {
	case os.Getenv(unseenVar) != "":
		_ = os.Unsetenv(unseenVar)
		report, err := tick.Run(context.Background(), o)
		notify.LeaveTrouble(o.Ledger, errors.Join(err, report.Trouble))
		return nil
	case c.Bool("detach"):
		return detach(out, o)
	case c.Bool("loop"):
		loop(out, out.listen(o))
		return nil
	}
	return out.finish(tick.Run(context.Background(), out.listen(o)))
}

func loop(out *tickOutput, o tick.Options) {
	ctx, stop := interruptible()
	defer stop()
	var mu sync.Mutex
	said := ""
	tick.Loop(ctx, o, func(report tick.Report, err error) {
		mu.Lock()
		defer mu.Unlock()
		var e exit
		if err = out.finish(report, err); errors.As(err, &e) {
			err = e.err
		}
		if now := fmt.Sprint(err); now != said && err != nil {
			note("%v", err)
		}
		said = fmt.Sprint(err)
	})
}

// detach starts the same tick in a session of its own, and prints the alerts that
// earlier ones could not.
func detach(out *tickOutput, o tick.Options) error {
	if _, err := spec.LoadFiles(o.Recipes, nil, nil); err != nil {
		return out.finish(tick.Run(context.Background(), out.listen(o))) // there is nothing to wait for, and much to say
	}
	self, err := proc.Executable()
	if err != nil {
		return err
	}
	now := o.Ledger.Clock.Now()
	child := exec.Command(self, "tick", "--recipes", o.Recipes, "--state", o.Ledger.Store.Dir())
	if o.Ledger.Clock != 0 {
		child.Args = append(child.Args, "--now", now.Format(time.RFC3339Nano))
	}
	child.Env, child.SysProcAttr = append(os.Environ(), unseenVar+"=1"), &syscall.SysProcAttr{Setsid: true}
	report, settings := tick.Report{At: now, Trouble: notify.TakeTrouble(o.Ledger)}, o.Ledger.LastSettings()
	if settings != nil { // until then there is no telling which alerts have a channel
		if report.Settings = *settings; !out.Bool("json") {
			report.Trouble = errors.Join(report.Trouble, notify.New(o.Ledger, *settings).Print(out.alerts))
		}
	}
	if err := child.Start(); err != nil {
		return fmt.Errorf("cannot detach: %w", err)
	}
	return out.finish(report, nil)
}
