package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/cmd/internal/setup/pack"
	"github.com/walle/walle/spec"
)

type validation struct {
	OK       bool           `json:"ok"`
	Jobs     int            `json:"jobs"`
	Problems []spec.Problem `json:"problems"`
}

func validateCommand() command {
	return command{
		name: "validate", args: "[DIR|FILE]", summary: "check every recipe, or one file", json: true,
		about:   "It needs no state and runs nothing, so it suits CI. It exits 2 if there is a problem.",
		example: "walle validate",
		run:     validate,
	}
}

func validate(c *call) error {
	set, target, err := loadFor(c.String("recipes"), c.arg())
	if err != nil {
		return err
	}
	v := validation{len(set.Problems) == 0, len(set.Jobs), view.List(set.Problems)}
	err = show(c, v, func(p *page) {
		if v.OK {
			p.line("%s in %s, all valid", words.Count(v.Jobs, "job"), short(target))
		} else {
			p.line("%s", describe(v.Problems))
		}
	})
	if err == nil && !v.OK {
		return exit{code: exitUsage}
	}
	return err
}

// loadFor loads a folder. Given a file, it loads the folder that the file is in,
// since a recipe may name others, and keeps only what concerns that file.
func loadFor(recipes, arg string) (set *spec.Set, target string, err error) {
	if target, err = site.RecipeFolder(cmp.Or(arg, recipes)); err != nil {
		return nil, "", err
	}
	dir := target
	if info, err := os.Stat(target); err == nil && !info.IsDir() && arg != "" {
		if dir, _ = site.RecipeFolder(recipes); !disk.Inside(dir, target) {
			dir = filepath.Dir(target)
		}
	}
	if set, err = spec.Load(dir, nil); err != nil {
		return nil, "", site.NoRecipes(err)
	}
	if dir == target {
		set.Problems = append(set.Problems, pack.Problems(dir)...)
	} else {
		if !slices.ContainsFunc(set.Sources, func(s spec.Source) bool { return s.Path == target }) {
			return nil, "", site.Usagef("walle does not read %s\n  hint: a recipe ends in .yaml or .yml, and no part of its path starts with . or _", short(target))
		}
		set.Problems = slices.DeleteFunc(set.Problems, func(p spec.Problem) bool { return p.File != target })
		set.Jobs = slices.DeleteFunc(set.Jobs, func(j *spec.Job) bool { return j.File != target })
	}
	return set, target, nil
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
