package main

import (
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func enableCommand() command {
	return command{
		name: "enable", args: "NAME…", summary: "switch a job back on, and reset its breaker", json: true,
		about:   "The slots that passed while it was off are not caught up.",
		example: "walle enable sync",
		run:     onSite(func(c *call, s *site.Site) error { return switchJobs(c, s, true) }),
	}
}

func disableCommand() command {
	return command{
		name: "disable", args: "NAME…", summary: "switch a job off, without editing its recipe", json: true,
		about:   "Its alerts are cleared and its waiting events dropped. A live run goes on: see `walle cancel`.",
		example: "walle disable sync",
		run:     onSite(func(c *call, s *site.Site) error { return switchJobs(c, s, false) }),
	}
}

func switchJobs(c *call, s *site.Site, on bool) error {
	if _, err := view.Subjects(s, c.args()); err != nil {
		return err
	}
	for _, name := range c.args() {
		if err := action.Switch(s, name, on); err != nil {
			return err
		}
	}
	status, err := view.StatusOf(s, c.args()...)
	if err != nil {
		return err
	}
	return show(c, status, func(p *page) {
		for _, j := range status.Jobs {
			if on {
				p.line("%s is enabled: %s", j.Name, j.Then)
			} else if p.line("%s is disabled", j.Name); j.Running != nil {
				p.line("run %s goes on; `walle cancel %s` stops it", *j.Running, j.Name)
			}
		}
	})
}
