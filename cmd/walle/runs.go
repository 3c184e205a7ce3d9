package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func runsCommand() command {
	return command{
		name: "runs", args: "[NAME…]", summary: "list runs, newest first", json: true,
		example: "walle runs backup -n 5",
		flags:   []cli.Flag{limitFlag()},
		run: onSite(func(c *call, s *site.Site) error {
			v, err := view.RunsOf(s, c.args(), c.limit())
			if err != nil {
				return err
			}
			for _, problem := range v.Unreadable {
				note("%s\n  hint: walle doctor --repair restore_state", problem)
			}
			return show(c, v, func(p *page) { writeRuns(p, v) })
		}),
	}
}

func limitFlag() cli.Flag {
	return &cli.IntFlag{Name: "n", Aliases: []string{"limit"}, Usage: "show at most `N`; 0 for all (default: 20, or all with --json)"}
}

func (c *call) limit() int {
	if c.IsSet("n") || c.Bool("json") {
		return c.Int("n")
	}
	return job.RecentRuns
}

func writeRuns(p *page, v view.Runs) {
	if len(v.Runs) == 0 {
		p.line("There are no runs yet.")
		return
	}
	var t table
	spread := slices.ContainsFunc(v.Runs, func(r view.Run) bool { return r.Host != nil })
	row := func(host string, cells ...string) {
		if spread {
			cells = slices.Insert(cells, 1, host)
		}
		t.row(cells...)
	}
	row("HOST", "RUN", "STARTED", "TOOK", "REASON", "STATUS")
	for _, r := range v.Runs {
		took, summary := "–", r.Summary.Completion.Summary
		if r.DurationMS != nil {
			took = words.Duration(time.Duration(*r.DurationMS) * time.Millisecond)
		}
		if r.MissedSlots > 0 {
			summary = words.Count(r.MissedSlots, "slot") + " missed; " + summary
		}
		row(cmp.Or(view.Or(r.Host), "–"), r.ID, stamp(r.StartedAt), took, string(r.Reason), standing(p, r), words.Line(summary, 100))
	}
	if t.write(p); v.More {
		p.line("… and more; -n 0 shows all")
	}
}

// standing is a run's status, or what a person has since made of it.
func standing(p *page, r view.Run) string {
	if r.Review == nil {
		return word(p, r.Status)
	}
	return p.in(faint, strings.Replace(word(&page{}, r.Status), "needs", "needed", 1)+", "+reviewed(*r.Review))
}

func reviewed(r view.Review) string {
	if r.Resolution == nil {
		return "reviewed"
	}
	return "reconciled as " + string(*r.Resolution)
}

func stamp(t view.Time) string { return t.Local().Format(time.DateTime) }
