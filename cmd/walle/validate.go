package main

import (
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/spec"
)

type validation struct {
	OK       bool           `json:"ok"`
	Jobs     int            `json:"jobs"`
	Problems []spec.Problem `json:"problems"`
}

func validateCommand() command {
	return command{
		name: "validate", args: "[DIR]", summary: "check every recipe", json: true,
		about:   "It needs no state and runs nothing, so it suits CI. It exits 2 if there is a problem.",
		example: "walle validate",
		run:     validate,
	}
}

func validate(c *call) error {
	asked := c.String("recipes")
	if c.arg() != "" {
		asked = c.arg()
	}
	dir, err := site.RecipeFolder(asked)
	if err != nil {
		return err
	}
	set, err := spec.Load(dir, nil)
	if err != nil {
		return site.NoRecipes(err)
	}
	v := validation{len(set.Problems) == 0, len(set.Jobs), view.List(set.Problems)}
	err = show(c, v, func(p *page) {
		if v.OK {
			p.line("%s in %s, all valid", words.Count(v.Jobs, "job"), short(dir))
		} else {
			p.line("%s", describe(v.Problems))
		}
	})
	if err == nil && !v.OK {
		return exit{code: exitUsage}
	}
	return err
}

// describe gives problems with paths that a person can paste or click.
func describe(problems []spec.Problem) string {
	var local []spec.Problem
	for _, p := range problems {
		p.File = short(p.File)
		local = append(local, p)
	}
	return job.Describe(local)
}
