package main

import (
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func cancelCommand() command {
	return command{
		name: "cancel", args: "NAME|RUN", summary: "stop a live run", json: true,
		about: "Its processes get TERM, and KILL 5 s later. A cancelled run is not a failure, unless the gate\n" +
			"had denied one of its calls: that still goes to Needs You. If the job is not running, its\n" +
			"waiting events and retries are dropped instead.",
		example: "walle cancel backup",
		run: onSiteAsItIs(func(c *call, s *site.Site) error {
			done, err := action.Cancel(c.Context.Context, s, c.arg())
			if err != nil {
				return err
			}
			return show(c, view.Ended(s, done), func(p *page) {
				if done == nil {
					p.line("dropped what was waiting to start for %s", c.arg())
				} else {
					p.line("%s %s", done.ID(), word(p, done.Status))
					warnIfHalfDone(s, *done)
				}
			})
		}),
	}
}

// warnIfHalfDone tells whoever cancelled a cautious job's run what a tick would have.
func warnIfHalfDone(s *site.Site, r run.Run) {
	if j := s.Set.Job(r.Job); r.Stop == run.Stopped && r.InPhase() && j != nil && job.Cautious(j) {
		note("it may have done part of its work, and later runs go on; see `walle recovery show %s`", r.ID())
	}
}
