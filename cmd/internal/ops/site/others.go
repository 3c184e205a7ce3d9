package site

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/ledger"
)

// An Other is some recipe folder's state in Home.
type Other struct {
	*ledger.Ledger
	Recipes string // as of its last tick
	Gone    bool   // that folder is no longer there
}

func others() (all []Other) {
	home, _ := Home() // with no home there is no other state to find
	dirs, _ := filepath.Glob(filepath.Join(home, "state", "*"))
	for _, dir := range dirs {
		l := ledger.Open(dir, 0)
		if recipes := l.LastTick().Recipes; recipes != "" {
			_, err := os.Stat(recipes)
			all = append(all, Other{l, recipes, errors.Is(err, fs.ErrNotExist)})
		}
	}
	return all
}

// LeftBehind returns state whose recipe folder is gone and which knows some of this
// site's jobs, as when the folder has moved here.
func (s *Site) LeftBehind() *Other {
	for _, other := range others() {
		names, _ := other.Names()
		if other.Gone && other.Store.Dir() != s.Store.Dir() && slices.ContainsFunc(names, func(name string) bool { return s.Set.Job(name) != nil }) {
			return &other
		}
	}
	return nil
}

// NoRecipes adds the next step to the error of a recipe folder that cannot be read.
func NoRecipes(err error) error {
	if dir, installed, _ := UserFolder(); installed {
		if _, missing := os.Stat(dir); missing != nil {
			return Usagef("%w\n  hint: the tick is installed for %s; if that has moved, run `walle install --recipes DIR`", err, dir)
		}
	}
	for _, other := range others() {
		if !other.Gone {
			return Usagef("%w\n  hint: ticks have used %s; name it with --recipes, or export WALLE_RECIPES", err, other.Recipes)
		}
	}
	return Usagef("%w\n  hint: make one with `walle init` or `walle import crontab`, or name yours with --recipes", err)
}
