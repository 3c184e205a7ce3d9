package site

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/setup/install"
)

// Home returns walle's own folder.
func Home() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", Usagef("HOME is not set\n  hint: set it, or pass --recipes and --state")
	}
	return filepath.Join(home, ".walle"), nil
}

// RecipeFolder returns the folder that was asked for, else ./recipes if it
// exists, else UserFolder.
func RecipeFolder(asked string) (string, error) {
	if asked != "" {
		return filepath.Abs(asked)
	}
	if info, err := os.Stat("recipes"); err == nil && info.IsDir() {
		return filepath.Abs("recipes")
	}
	dir, _, err := UserFolder()
	return dir, err
}

// UserFolder returns the recipe folder whose tick is installed, else the one in Home.
func UserFolder() (dir string, installed bool, err error) {
	home, err := Home()
	if err != nil {
		return "", false, err
	}
	r, err := install.Installed(home)
	if r.Recipes != "" {
		return r.Recipes, true, nil
	}
	return filepath.Join(home, "recipes"), false, err
}

// StateFolder returns the folder that was asked for, else the one that the recipe
// folder was installed with, else its own in Home.
func StateFolder(asked, recipes string) (string, error) {
	if asked != "" {
		return filepath.Abs(asked)
	}
	home, err := Home()
	if err != nil {
		return "", err
	}
	// A damaged record must stop no tick, and an installed one names any such folder itself.
	if r, _ := install.Installed(home); r.State != "" && disk.Resolve(r.Recipes) == disk.Resolve(recipes) {
		return r.State, nil
	}
	return usualState(home, recipes), nil
}

// usualState is such that two repos never share records, and git cannot touch them.
func usualState(home, recipes string) string {
	recipes = disk.Resolve(recipes) // so that a folder keeps its state while it is missing
	name := filepath.Base(recipes)
	if name == "recipes" {
		name = filepath.Base(filepath.Dir(recipes))
	}
	return filepath.Join(home, "state", strings.Trim(name, "./")+"-"+job.Digest(recipes)[:8])
}

// Scheduler returns what has been installed to tick s, or "", and whether that is too new to have ticked.
func (s *Site) Scheduler() (with install.Scheduler, tooNew bool) {
	home, err := Home()
	if err != nil {
		return "", false
	}
	r, _ := install.Installed(home) // a damaged one is as good as none here
	if r.Recipes == "" || disk.Resolve(r.Recipes) != disk.Resolve(s.Set.Dir) {
		return "", false
	}
	return r.With, s.Clock.Now().Sub(r.At).Abs() < 2*time.Minute
}

// Tick returns the folders that a scheduler must name to tick s.
func (s *Site) Tick() install.Tick {
	t := install.Tick{Recipes: s.Set.Dir}
	if home, err := Home(); err != nil || usualState(home, s.Set.Dir) != s.Store.Dir() {
		t.State = s.Store.Dir()
	}
	return t
}
