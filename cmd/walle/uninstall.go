package main

import (
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/setup/install"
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
			r, err := install.Uninstall(c.Context.Context, home, now)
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
