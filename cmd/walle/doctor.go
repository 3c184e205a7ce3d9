package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/ops/doctor"
	"github.com/walle/walle/cmd/internal/ops/site"
)

func doctorCommand() command {
	return command{
		name: "doctor", summary: "check walle itself, and say how to fix what is wrong", json: true,
		about: "It changes nothing unless asked to repair, and exits 1 when something needs a person.\n" +
			"Its JSON holds names, counts and times only. The repairs are:\n" +
			"  restore_state             rebuild damaged records from history\n" +
			"  reprobe_workers           recover lost runs, recheck `requires`, and make open routes due a probe\n" +
			"  test_notifications        send a test on every channel\n" +
			"  retry_dead_notifications  send the dead letters again (needs --yes)",
		example: "walle doctor --repair test_notifications",
		flags: []cli.Flag{
			&cli.BoolFlag{Name: "no-probe", Usage: "run no command and open no connection"},
			&cli.StringFlag{Name: "repair", Usage: "make the repair `NAME` first; with no name, the two that send and replay nothing"},
			yesFlag(),
		},
		bare: []string{"repair"},
		run:  onSiteAsItIs(runDoctor),
	}
}

func runDoctor(c *call, s *site.Site) error {
	ids, err := repairsAsked(c)
	if err != nil {
		return err
	}
	ctx, probe := c.Context.Context, !c.Bool("no-probe")
	var repairs []doctor.Repair
	for _, id := range ids {
		r := doctor.Mend(ctx, s, id, probe)
		if repairs = append(repairs, r); r.Cause != nil {
			note("%s: %v", id, r.Cause)
		}
	}
	report := doctor.Examine(ctx, s, currentVersion(), probe)
	report.Add(repairs)
	if err := show(c, report, func(p *page) { writeDoctor(p, report) }); err != nil || !report.Status.Bad() {
		return err
	}
	return exit{code: exitFailed}
}

func repairsAsked(c *call) ([]string, error) {
	switch id := c.String("repair"); {
	case !c.IsSet("repair"):
		return nil, nil
	case id == "":
		return doctor.Harmless(), nil
	case !slices.Contains(doctor.Repairs(), id):
		return nil, site.Usagef("there is no repair %q\n  hint: the repairs are %s", id, strings.Join(doctor.Repairs(), ", "))
	case c.Bool("no-probe") && !slices.Contains(doctor.Harmless(), id):
		return nil, site.Usagef("%s sends messages, which --no-probe rules out", id)
	case id == doctor.RetryDeadNotifications:
		return []string{id}, c.confirm("Send the dead letters again?")
	default:
		return []string{id}, nil
	}
}

func writeDoctor(p *page, report doctor.Report) {
	var t table
	for _, r := range report.Repairs {
		t.row(word(p, r.Status), r.ID, r.Detail)
	}
	if t.write(p); len(report.Repairs) > 0 {
		p.line("")
	}
	t = table{}
	for _, check := range report.Checks {
		if t.row(word(p, check.Status), check.ID, check.Detail); check.Fix != nil {
			t.row("", "", "fix: "+*check.Fix)
		}
	}
	t.write(p)
}
