package main

import (
	"cmp"
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/spec"
)

func gateLogCommand() command {
	return command{
		name: "log", args: "[NAME|RUN]", summary: "list the gate's decisions, newest first", json: true,
		example: "walle gate log --decision escalate --since 24h",
		flags: []cli.Flag{
			limitFlag(),
			&cli.StringFlag{Name: "decision", Usage: "only this `DECISION`: approve or escalate"},
			&cli.StringFlag{Name: "source", Usage: "only from this `SOURCE`: job, hook, shadow or rescue"},
			&cli.StringFlag{Name: "since", Usage: "only those of the last `DURATION`, such as 2h"},
		},
		run: onHost(listDecisions),
	}
}

func listDecisions(c *call, s *site.Site) error {
	f := view.GateFilter{JobOrRun: c.arg(), Source: c.String("source"), Decision: gate.Verdict(c.String("decision")), Limit: c.limit()}
	if c.IsSet("since") {
		age, err := spec.ParseDuration(c.String("since"))
		if err != nil {
			return site.Usagef("--since: %w", err)
		}
		f.Since = s.Clock.Now().Add(-age)
	}
	v, err := view.GateLogOf(s, f)
	if v.Entries == nil {
		return err
	}
	return errors.Join(err, show(c, v, func(p *page) {
		if len(v.Entries) == 0 {
			p.line("No decisions to show for %s.", short(s.Set.Dir))
			return
		}
		cell := func(text string, limit int) string { return words.Visible(words.Line(text, limit)) }
		var t table
		t.row("TIME", "FROM", "DECISION", "STAGE", "RULE", "TOOL", "INPUT")
		for _, e := range v.Entries {
			from := cmp.Or(view.Or(e.Run), e.Source+" "+view.Or(e.Provider))
			t.row(stamp(e.At), cell(from, 60), verdictWord(p, e.Decision), string(e.Stage),
				cell(cmp.Or(view.Or(e.Rule), "–"), 40), cell(e.Tool, 40), cell(e.Input, 100))
		}
		if t.write(p); v.More {
			p.line("There are older ones; -n 0 shows all.")
		}
	}))
}
