package main

import (
	"cmp"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/setup/starter"
)

func initCommand() command {
	return command{
		name: "init", args: "[DIR]", summary: "write example recipes into the recipe folder", json: true,
		about:   "It never overwrites a recipe. It also writes the JSON Schemas into .schemas, where\nthe examples point editors; run it again after an upgrade to refresh those.",
		example: "walle init ~/ops/recipes",
		run: func(c *call) error {
			dir, err := site.RecipeFolder(cmp.Or(c.arg(), c.String("recipes")))
			if err != nil {
				return err
			}
			result, err := starter.Write(dir)
			if err != nil {
				return err
			}
			return show(c, result, func(p *page) {
				for _, path := range result.Written {
					p.line("wrote %s", short(path))
				}
				for _, path := range result.Kept {
					p.line("kept  %s", short(path))
				}
				flag := ""
				if usual, _ := site.RecipeFolder(c.String("recipes")); usual != dir {
					flag = " --recipes " + shellLine(short(dir))
				}
				p.line("\nRun them with `walle tick%s`, then see `walle status%[1]s`.", flag)
				if flag != "" {
					p.line("To do without the flag, put this in your shell's profile: export WALLE_RECIPES=%s", shellLine(dir))
				}
			})
		},
	}
}
