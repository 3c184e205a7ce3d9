package fix

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
)

// tests is what `protect` defaults to. .gitignore is there because a file that it
// hides could pass the check and be missing from the branch.
func tests() []string {
	return []string{
		"*_test.*", "test_*", "*.test.*", "*.spec.*", "*_spec.rb", "conftest.py", "pytest.ini", "jest.config.*", ".gitignore",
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

func (t *track) guard() guard {
	r := t.repair
	g := guard{dir: r.Dir, scope: t.own.Scope, protect: r.Protect, maxLines: r.MaxLines, maxFiles: r.MaxFiles}
	if r.Protect != nil {
		return g
	}
	g.protect = tests()
	for _, check := range append(r.trackChecks(), r.Check) {
		for _, script := range inspect.Scripts(r.Job, check.Verify, t.dir()) {
			if path, err := filepath.Rel(t.bench.Top(), script); err == nil {
				g.scripts = append(g.scripts, path)
			}
		}
	}
	return g
}

// vetGlobs points out the globs that match no file. As `protect` replaces the default,
// one that protects nothing is taken for a slip, before any fixer can profit by it.
func (t *track) vetGlobs(ctx context.Context) error {
	files, err := t.tree.list(ctx, "ls-files", "-z")
	if err != nil {
		return err
	}
	g, protect := t.guard(), t.repair.Protect
	used := func(glob string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return g.matches([]string{glob}, file) })
	}
	from := "globs start in " + filepath.Join(filepath.Base(t.repair.project()), g.dir)
	if len(protect) > 0 && !slices.ContainsFunc(protect, used) {
		return fmt.Errorf("protect (%s) matches no file, and would leave the tests open; %s, and are given one at a time", strings.Join(protect, " "), from)
	}
	for _, glob := range slices.Concat(protect, g.scope) {
		if !used(glob) {
			t.say("%s matches no file so far; %s", glob, from)
		}
	}
	return nil
}

// An edit is a changed file, named from the top of the worktree.
type edit struct {
	path  string
	lines int // added and removed
}

func (g guard) judge(edits []edit) stop {
	lines := 0
	for _, e := range edits {
		switch lines += e.lines; {
		case g.matches(g.protect, e.path):
			return stopFor(run.Protected, "the fix touched %s, which is protected", g.name(e.path))
		case slices.Contains(g.scripts, e.path):
			return stopFor(run.Protected, "the fix touched %s, which is protected as a script that the check runs", g.name(e.path))
		}
	}
	for _, e := range edits {
		if g.scope != nil && !g.matches(g.scope, e.path) {
			return stopFor(run.OutOfScope, "the fix changed %s, which is outside its scope (%s)", g.name(e.path), strings.Join(g.scope, ", "))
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

// name gives a file's path from where globs start.
func (g guard) name(file string) string {
	name, _ := filepath.Rel(path.Join("/", g.dir), "/"+file) // both are absolute
	return name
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
