package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/doctor"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/cmd/internal/setup/install"
)

// bareTestVar marks the walle that an install starts in the scheduler's environment, only to send the test.
const bareTestVar = "WALLE_INSTALL_TEST"

type installed struct {
	install.Result
	TookOver *string `json:"took_over"` // the recipe folder whose state it was
	Test     *string `json:"test"`
}

func installCommand() command {
	return command{
		name: "install", summary: "have cron, systemd or launchd call the tick every minute", json: true,
		about: "The tick gets this walle, this recipe folder and this PATH; run it again when one of them\n" +
			"changes. It first sends a test alert, with only the variables that a scheduler gives, and\n" +
			"installs nothing if that fails. Afterwards commands find the recipes from any folder.",
		example: "walle install --replace-imported --alert ntfy://ntfy.sh/my-topic",
		flags: []cli.Flag{
			&cli.StringFlag{Name: "with", Usage: "the `SCHEDULER`: cron, systemd or launchd (default: the one in use, else launchd on macOS, else cron, else systemd)"},
			&cli.BoolFlag{Name: "print", Usage: "show the line or the files, and change nothing"},
			&cli.BoolFlag{Name: "replace-imported", Usage: "comment out the lines of your crontab that have become jobs"},
			&cli.StringFlag{Name: "alert", Usage: "add a channel that sends alerts to this `URL`"},
			&cli.BoolFlag{Name: "no-alerts", Usage: "ask for no channel, and send no test"},
			&cli.StringFlag{Name: "old-state", Usage: "the `CHOICE` for the state of a recipe folder that has moved here: take or leave"},
			yesFlag(),
		},
		run: onSiteAsItIs(runInstall),
	}
}

func runInstall(c *call, s *site.Site) error {
	ctx := c.Context.Context
	if os.Getenv(bareTestVar) != "" {
		test := doctor.Mend(ctx, s, doctor.TestNotifications, true)
		fmt.Println(test.Detail)
		return test.Cause
	}
	home, err := site.Home()
	if err != nil {
		return err
	}
	was, err := install.Installed(home)
	if err != nil {
		return err
	}
	plan, err := planInstall(c, s, home, was)
	if err != nil {
		return err
	} else if c.Bool("print") {
		return printPlan(c, s, plan)
	}
	answers, err := askInstall(c, s, was)
	if err != nil {
		return err
	}
	var v installed
	if v.Test, err = testAlerts(c, s, plan, home, answers.url); err != nil {
		return err
	}
	var backup string
	if left := answers.left; left != nil {
		if backup, err = install.TakeOver(left.Ledger, s.Ledger, home); err != nil {
			return err
		}
		v.TookOver = &left.Recipes
	}
	if v.Result, err = install.Install(ctx, plan, s.Ledger, s.Set, c.Bool("replace-imported")); err != nil {
		return err
	}
	if backup != "" {
		v.Backups = append(v.Backups, backup)
	}
	return show(c, v, func(p *page) { writeInstall(p, s, v) })
}

func planInstall(c *call, s *site.Site, home string, was install.Record) (plan install.Plan, err error) {
	with := install.Scheduler(c.String("with"))
	if with == "" {
		with = was.With
	}
	if with == "" {
		if with, err = install.Detect(); err != nil {
			return plan, err
		}
	}
	tick := s.Tick()
	if tick.Walle, err = install.Executable(); err != nil {
		return plan, err
	}
	tick.Env = install.Environment()
	if plan, err = install.NewPlan(with, tick, home); err != nil {
		return plan, site.Usagef("%w", err)
	}
	return plan, nil
}

func testAlerts(c *call, s *site.Site, plan install.Plan, home, url string) (*string, error) {
	if c.Bool("no-alerts") {
		return nil, nil
	}
	if url != "" {
		deaf, err := install.AddAlert(s.Set, home, url)
		if err != nil {
			return nil, site.Usagef("%w", err)
		} else if len(deaf) > 0 {
			note("the `notify` of these jobs leaves the new channel out, so add it there if they should use it: %s", strings.Join(deaf, ", "))
		}
	}
	said, err := plan.RunBare(c.Context.Context, bareTestVar+"=1", "install")
	if err != nil {
		return nil, fmt.Errorf("the tick was not installed, as a test alert failed in the scheduler's environment\n  %w\n"+
			"  hint: mend the channel in the Settings, give --alert another URL, or add --no-alerts", err)
	}
	return view.Maybe(said), nil
}

func printPlan(c *call, s *site.Site, plan install.Plan) error {
	v := struct {
		install.Plan
		WouldReplace []string `json:"would_replace"`
	}{plan, []string{}}
	if c.Bool("replace-imported") {
		lines, err := install.WouldReplace(c.Context.Context, s.Ledger, s.Set)
		if err != nil {
			return err
		}
		v.WouldReplace = view.List(lines)
	}
	return show(c, v, func(p *page) {
		for _, f := range plan.Files {
			p.line("==> %s <==\n%s", f.Path, f.Text)
		}
		if plan.CronLine != nil {
			p.line("%s", *plan.CronLine)
		}
		for _, line := range v.WouldReplace {
			p.line("# would be commented out: %s", words.Visible(line))
		}
	})
}

func writeInstall(p *page, s *site.Site, v installed) {
	if v.Test != nil {
		p.line("Sent a test alert: %s.", *v.Test)
	}
	if v.TookOver != nil {
		p.line("Took over the state of %s.", *v.TookOver)
	}
	if len(v.Replaced) > 0 {
		p.line("Commented out %s of your crontab: %s.", words.Count(len(v.Replaced), "line"), strings.Join(v.Replaced, ", "))
	}
	if len(v.WithCron) > 0 {
		p.line("Left to cron, until --replace-imported comments out their lines: %s.", strings.Join(v.WithCron, ", "))
	}
	writeBackups(p, v.Backups)
	p.line("From the next minute, %s ticks %s. `walle status`, from any folder, shows when a tick last came.", v.With, s.Set.Dir)
	for _, warning := range v.Warnings {
		p.line("%s %s", p.in(mixed, "warning:"), warning)
	}
}

func writeBackups(p *page, backups []string) {
	for _, path := range backups {
		p.line("Kept a backup in %s.", path)
	}
}
