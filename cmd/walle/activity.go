package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func activityCommand() command {
	return command{
		name: "activity", args: "[NAME…]", summary: "show the timeline of recent runs and events", json: true,
		example: "walle activity --health --json",
		flags:   []cli.Flag{limitFlag(), &cli.BoolFlag{Name: "health", Usage: "show only counts and times, which are safe to send anywhere"}},
		run: onSite(func(c *call, s *site.Site) error {
			if c.Bool("health") {
				return health(c, s)
			}
			v, err := view.ActivityOf(s, c.args(), c.limit())
			if err != nil {
				return err
			}
			return show(c, v, func(p *page) {
				var t table
				for _, e := range v.Events {
					about := view.Or(e.Job)
					if e.Run != nil {
						about = *e.Run
					}
					t.row(stamp(e.At), about, word(p, e.Type), words.Line(e.Message, 140))
				}
				if t.write(p); len(v.Events) == 0 {
					p.line("Nothing has happened yet.")
				} else if v.More {
					p.line("There are older ones; -n 0 shows all.")
				}
			})
		}),
	}
}

func health(c *call, s *site.Site) error {
	status, err := view.StatusOf(s, c.args()...)
	if err != nil {
		return err
	}
	h := view.HealthOf(status)
	return show(c, h, func(p *page) {
		lastTick := "never"
		if !h.LastTickAt.IsZero() {
			lastTick = words.Relative(h.LastTickAt.Time, h.At.Time)
		}
		var t table
		t.row("last tick", lastTick)
		t.row("jobs", counts(p, h.Jobs))
		t.row("running", fmt.Sprint(h.Running))
		t.row("recent runs", counts(p, h.RecentRuns))
		t.row("inbox", fmt.Sprint(h.Inbox))
		t.row("alerts", fmt.Sprintf("%d pending, %d dead", h.Alerts.Pending, h.Alerts.Dead))
		t.write(p)
	})
}

func counts[K ~string](p *page, of map[K]int) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(of)) {
		parts = append(parts, fmt.Sprint(of[key], " ", word(p, key)))
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}
