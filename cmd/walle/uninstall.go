package main

import (
	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/setup/install"
	"github.com/walle/walle/spec"
)

func uninstallCommand() command {
	return command{
		name: "uninstall", summary: "stop the ticks, and give cron back the lines that install commented out", json: true,
		about:   "Recipes, Settings, state and backups stay, and runs that are going finish.",
		example: "walle uninstall",
		run: func(c *call) error {
			home, err := site.Home()
			if err != nil {
				return err
			}
			now, err := c.clock()
			if err != nil {
				return err
			}
			r, err := install.Uninstall(c.Context.Context, home, now, func(was install.Record) (*ledger.Ledger, *spec.Set) { return openInstalled(was, now) })
			if err != nil {
				return err
			}
			return show(c, r, func(p *page) {
				if r.With == nil {
					p.line("No tick was installed.")
				} else {
					p.line("Removed the tick from %s.", *r.With)
				}
				if r.Restored > 0 {
					p.line("Restored %s of your crontab.", words.Count(r.Restored, "line"))
				}
				writeBackups(p, r.Backups)
			})
		},
	}
}

// openInstalled opens the site that was ticked, whichever is nearest. It returns nil if it cannot.
func openInstalled(was install.Record, now clock.Clock) (*ledger.Ledger, *spec.Set) {
	state, err := site.StateFolder(was.State, was.Recipes)
	if err != nil || was.Recipes == "" {
		return nil, nil
	}
	s, err := site.Open(was.Recipes, state, now)
	if err != nil || s.Reach() != nil {
		return nil, nil
	}
	return s.Ledger, s.Set
}
