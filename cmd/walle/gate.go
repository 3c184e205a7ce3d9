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
	recipes, state, now, err := c.userFolders()
	switch {
	case err != nil:
		return nil, err
	case c.String("recipes") != "": // a folder that was named must be there
		return site.Open(recipes, state, now)
	}
	return site.OpenOrEmpty(recipes, state, now)
}

// userFolders never falls back on ./recipes, where a project could plant a Policy of its own.
func (c *call) userFolders() (recipes, state string, now clock.Clock, err error) {
	if recipes = c.String("recipes"); recipes == "" {
		home, err := site.Home()
		if err != nil {
			return "", "", 0, err
		}
		recipes = filepath.Join(home, "recipes")
	}
	if recipes, err = filepath.Abs(recipes); err != nil {
		return "", "", 0, err
	}
	if now, err = c.clock(); err != nil {
		return "", "", 0, err
	}
	state, err = site.StateFolder(c.String("state"), recipes)
	return recipes, state, now, err
}
