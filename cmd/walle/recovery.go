package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func recoveryCommand() command {
	return command{
		name: "recovery", summary: "look into runs whose outcome is uncertain", example: "walle recovery show deploy.12",
		json: true, run: onSite(listRecovery),
		subs: []command{
			{name: "ls", summary: "list the runs that wait for your finding", example: "walle recovery ls", json: true, run: onSite(listRecovery)},
			{name: "show", args: "RUN", summary: "say what is known of a run, what is not, and what to check", example: "walle recovery show deploy.12", json: true, run: onSite(showIncident)},
			reconcileCommand("recovery reconcile"),
		},
	}
}

func reconcileCommand(path string) command {
	return command{
		name: "reconcile", args: "RUN", summary: "record what you found out about an uncertain run", json: true,
		about:   "It takes the run out of the inbox and lifts its job's hold. It never runs that work again,\nnow or at the next tick: for that, use `walle run`.",
		example: "walle " + path + ` deploy.12 --resolution not_fired --note "no new release on the server" --yes`,
		flags: []cli.Flag{
			&cli.StringFlag{Name: "resolution", Usage: "what you found, as a `CHOICE`: completed, not_fired, or cancel to drop it either way"},
			&cli.StringFlag{Name: "note", Usage: "the evidence, as `TEXT`"},
			yesFlag(),
		},
		run: onSite(reconcile),
	}
}

func listRecovery(c *call, s *site.Site) error {
	v, err := view.RecoveryOf(s)
	return errors.Join(err, show(c, v, func(p *page) {
		if len(v.Runs) == 0 {
			p.line("No run waits for recovery.")
			return
		}
		var t table
		t.row("RUN", "STARTED", "JOB IS", "WHAT HAPPENED")
		for _, r := range v.Runs {
			hold := "going on"
			if r.Holding {
				hold = word(p, "held")
			}
			t.row(r.ID, stamp(r.StartedAt), hold, words.Line(view.Or(r.Error), 120))
		}
		t.write(p)
	}))
}

func showIncident(c *call, s *site.Site) error {
	v, err := view.IncidentOf(s, c.arg())
	if err != nil {
		return err
	}
	return show(c, v, func(p *page) {
		if p.line("%s: %s", v.ID, standing(p, v.Run)); v.Holding {
			p.line("%s is held until this run is reconciled.", v.Job)
		}
		writeList(p, "What is known", v.Known)
		writeList(p, "What is not known", v.Unknown)
		writeList(p, "What to check", v.Check)
		if v.Review != nil {
			p.line("\nIt was %s at %s. %s", reviewed(*v.Review), words.Time(v.Review.At.Time), view.Or(v.Review.Note))
		}
		if v.Status == run.NeedsYou && (v.Review == nil || v.Review.Resolution == nil) {
			p.line("\nThen record what you found:\n  walle reconcile %s --resolution completed|not_fired|cancel --note TEXT", v.ID)
		}
	})
}

func writeList(p *page, heading string, items []string) {
	if len(items) > 0 {
		p.line("\n%s", heading)
	}
	for _, item := range items {
		p.line("  - %s", words.Indent(item, "    "))
	}
}

func reconcile(c *call, s *site.Site) error {
	resolution, evidence := run.Resolution(strings.ReplaceAll(c.String("resolution"), "-", "_")), strings.TrimSpace(c.String("note"))
	if !action.IsResolution(resolution) {
		return site.Usagef("--resolution must be completed, not_fired or cancel")
	}
	if evidence == "" {
		return site.Usagef("--note must say what you checked")
	}
	if _, err := action.Reconcilable(s, c.arg()); err != nil {
		return err
	}
	if err := c.confirm(fmt.Sprintf("Record %s as %s?", c.arg(), resolution)); err != nil {
		return err
	}
	if err := action.Reconcile(s, c.arg(), resolution, evidence); err != nil {
		return err
	}
	v, err := view.IncidentOf(s, c.arg())
	if err != nil {
		return err
	}
	return show(c, v, func(p *page) {
		p.line("%s is reconciled as %s; walle will not run that work again", v.ID, resolution)
		if resolution != run.Abandoned {
			p.line("If any of it is left to do: walle run %s --from %s", v.Job, v.ID)
		}
	})
}
