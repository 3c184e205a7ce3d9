package fix

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
)

// tests is what `protect` defaults to. .gitignore is there because a file that it
// hides could pass the check and be missing from the branch.
func tests() []string {
	return []string{
		"*_test.*", "test_*", "*.test.*", "*.spec.*", "*_spec.rb", "conftest.py", ".gitignore",
		"test/", "tests/", "testdata/", "__tests__/", "__snapshots__/",
	}
}

// A guard holds a track's changes, taken together, within bounds.
type guard struct {
	dir                string   // where globs start
	scope, protect     []string // globs
	scripts            []string // protected files, from the top
	maxLines, maxFiles int
}

// An edit is a changed file, named from the top of the worktree.
type edit struct {
	path  string
	lines int // added and removed
}

func (g guard) judge(edits []edit) stop {
	lines := 0
	for _, e := range edits {
		if lines += e.lines; slices.Contains(g.scripts, e.path) || g.matches(g.protect, e.path) {
			return stopFor(run.Protected, "the fix touched %s, which is protected", e.path)
		}
	}
	for _, e := range edits {
		if g.scope != nil && !g.matches(g.scope, e.path) {
			return stopFor(run.OutOfScope, "the fix changed %s, which is outside its scope (%s)", e.path, strings.Join(g.scope, ", "))
		}
	}
	switch {
	case lines > g.maxLines:
		return stopFor(run.TooLarge, "the fix came to %s, and max_lines is %d", words.Count(lines, "line"), g.maxLines)
	case len(edits) > g.maxFiles:
		return stopFor(run.TooLarge, "the fix came to %s, and max_files is %d", words.Count(len(edits), "file"), g.maxFiles)
	}
	return stop{}
}

// matches reads globs as gitignore does: a bare name is at any depth, and a folder
// stands for all that it holds.
func (g guard) matches(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		bare, folder := strings.CutSuffix(glob, "/")
		if glob = path.Join(g.dir, bare); !strings.Contains(bare, "/") && bare != "." {
			glob = "**/" + bare
		}
		return !folder && doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(path.Join(glob, "**/*"), file)
	})
}
