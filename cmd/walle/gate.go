package main

import (
	"path/filepath"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/ops/site"
)

func gateCommand() command {
	return command{
		name: "gate", summary: "decide on an agent's tool calls", example: `walle gate check "git push --force"`,
		subs: append([]command{gateCheckCommand(), gateLogCommand(), blocklistCommand(), hookCommand(), shadowCommand()}, learnedCommands()...),
	}
}

// userSite is siteOrNone for a command that runs inside an agent's project.
func (c *call) userSite() (*site.Site, error) {
	u, err := c.userFolders()
	switch {
	case err != nil:
		return nil, err
	case u.chosen:
		return site.Open(u.recipes, u.state, u.clock)
	}
	return site.OpenOrEmpty(u.recipes, u.state, u.clock)
}

type userFolders struct {
	recipes, state string
	clock          clock.Clock
	chosen         bool // the recipe folder was named or installed, so it must be there
}

// userFolders never falls back on ./recipes, where a project could plant a Policy of its own.
func (c *call) userFolders() (u userFolders, err error) {
	if u.recipes, u.chosen = c.String("recipes"), true; u.recipes == "" {
		if u.recipes, u.chosen, err = site.UserFolder(); err != nil {
			return u, err
		}
	}
	if u.recipes, err = filepath.Abs(u.recipes); err != nil {
		return u, err
	}
	if u.clock, err = c.clock(); err != nil {
		return u, err
	}
	u.state, err = site.StateFolder(c.String("state"), u.recipes)
	return u, err
}
