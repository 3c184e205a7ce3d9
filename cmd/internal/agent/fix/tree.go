package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/git"
	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/job"
)

// A tree is a git working tree. It goes by the files alone, so nothing that a fixer
// does to the index or to HEAD can hide a change.
type tree struct {
	top  string
	env  []string
	exec func(context.Context, proc.Command) (proc.Result, error)

	// Paths that git does not ignore, but that are no part of a fix.
	installed  []string // by the setup; they stay
	byproducts []string // of the check; they are removed
}

func treeOf(b Bench) *tree {
	quietly := func(ctx context.Context, c proc.Command) (proc.Result, error) { return b.Exec(ctx, c, true) }
	return &tree{top: b.Top(), env: b.Env(), exec: quietly}
}

// git returns what git printed, even if it failed.
func (t *tree) git(ctx context.Context, args ...string) (string, error) {
	var stdout strings.Builder
	var stderr output.Tail
	result, err := t.exec(ctx, proc.Command{Dir: t.top, Env: t.env, Stdout: &stdout, Stderr: &stderr, Argv: git.Argv(append([]string{
		"-c", "core.quotePath=false", "-c", "user.name=walle", "-c", "user.email=walle@localhost",
	}, args...)...)})
	if err == nil && !result.OK() {
		err = fmt.Errorf("git %s: %s: %s", args[0], result, stderr.String())
	}
	return stdout.String(), err
}

func (t *tree) line(ctx context.Context, args ...string) (string, error) {
	out, err := t.git(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// list is for git's -z output.
func (t *tree) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := t.git(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

func (t *tree) each(ctx context.Context, commands ...[]string) error {
	for _, args := range commands {
		if _, err := t.git(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// snapshot commits the files as they are, or returns parent if they are as it has them.
func (t *tree) snapshot(ctx context.Context, parent, message string) (string, error) {
	add := append([]string{"add", "--all"}, allBut(slices.Concat(t.installed, t.byproducts))...)
	if err := t.each(ctx, []string{"read-tree", parent}, add); err != nil {
		return "", err
	}
	now, err := t.line(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	if before, err := t.states(ctx, parent); err != nil || before[0] == now {
		commit, parseErr := t.line(ctx, "rev-parse", parent)
		return commit, errors.Join(err, parseErr)
	}
	return t.line(ctx, "commit-tree", "--no-gpg-sign", "-p", parent, "-m", message, now)
}

// sources is snapshot without the new binary files, which a fixer leaves when it runs the build.
func (t *tree) sources(ctx context.Context, parent, message string) (commit string, built []string, err error) {
	if commit, err = t.snapshot(ctx, parent, message); err != nil {
		return "", nil, err
	}
	rows, err := t.list(ctx, "diff-tree", "-r", "-z", "--numstat", "--no-renames", "--diff-filter=A", parent, commit)
	for _, row := range rows {
		if path, binary := strings.CutPrefix(row, "-\t-\t"); binary {
			built = append(built, path)
		}
	}
	if err == nil && built != nil {
		t.byproducts = append(t.byproducts, built...)
		commit, err = t.snapshot(ctx, parent, message)
	}
	return commit, built, err
}

func allBut(paths []string) []string {
	pathspec := []string{"--", "."}
	for _, path := range paths {
		pathspec = append(pathspec, ":(exclude,literal)"+path)
	}
	return pathspec
}

// states returns the content of commits, as ids.
func (t *tree) states(ctx context.Context, commits ...string) ([]string, error) {
	args := []string{"rev-parse"}
	for _, commit := range commits {
		args = append(args, commit+"^{tree}")
	}
	out, err := t.git(ctx, args...)
	return strings.Fields(out), err
}

// restore makes the files those of a commit. It leaves alone the ignored ones, which
// hold dependencies and caches, and the times of those that are right already.
func (t *tree) restore(ctx context.Context, commit string) error {
	err := t.each(ctx,
		[]string{"read-tree", commit},
		[]string{"update-index", "-q", "--refresh"},
		[]string{"read-tree", "--reset", "-u", commit},
		append([]string{"clean", "-ffdq"}, allBut(t.installed)...),
		[]string{"update-ref", "--no-deref", "HEAD", commit})
	if _, none := os.Stat(filepath.Join(t.top, ".gitmodules")); none == nil {
		// No commit of ours can hold an edit in a submodule, so no check may pass by one.
		// It fails on a nested repository that is no submodule, which is no reason to stop.
		_, _ = t.git(ctx, "submodule", "foreach", "--quiet", "--recursive", "git reset -q --hard")
	}
	return err
}

// install restores a commit after the setup, but keeps the files that it added.
func (t *tree) install(ctx context.Context, commit string) (err error) {
	if t.installed, err = t.list(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--directory"); err != nil {
		return err
	}
	return t.restore(ctx, commit)
}

// tidy restores a commit after a check, and remembers what the check had left.
func (t *tree) tidy(ctx context.Context, commit string) error {
	left, err := t.list(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
	if err != nil {
		return err
	}
	t.byproducts = slices.Compact(slices.Sorted(slices.Values(append(t.byproducts, left...))))
	return t.restore(ctx, commit)
}

func (t *tree) edits(ctx context.Context, from, to string) (edits []edit, err error) {
	rows, err := t.list(ctx, "diff-tree", "-r", "-z", "--numstat", "--no-renames", from, to)
	for _, row := range rows {
		if fields := strings.SplitN(row, "\t", 3); len(fields) == 3 {
			added, _ := strconv.Atoi(fields[0]) // a binary file has no lines
			removed, _ := strconv.Atoi(fields[1])
			edits = append(edits, edit{fields[2], added + removed})
		}
	}
	return edits, err
}

// changes lists what differs between two commits, in words.
func (t *tree) changes(ctx context.Context, from, to string) (changes []string, err error) {
	fields, err := t.list(ctx, "diff-tree", "-r", "-z", "--name-status", "--no-renames", from, to)
	verbs := map[string]string{"A": "added", "D": "removed"}
	for row := range slices.Chunk(fields, 2) {
		changes = append(changes, cmp.Or(verbs[row[0]], "changed")+" "+row[len(row)-1])
	}
	return changes, err
}

// patch returns a diff that git can apply.
func (t *tree) patch(ctx context.Context, from, to string) (string, error) {
	return t.git(ctx, "diff-tree", "-p", "--binary", "--no-renames", from, to)
}

// gist is the same for two patches that add and remove the same lines of the same files.
func gist(patch string) string {
	var kept strings.Builder
	for line := range strings.Lines(patch) {
		if line[0] != ' ' && line[0] != '@' && !strings.HasPrefix(line, "index ") {
			kept.WriteString(line)
		}
	}
	return job.Digest(kept.String())
}

// merge commits the merge of two commits, with markers where they conflict.
func (t *tree) merge(ctx context.Context, ours, theirs, message string) (string, error) {
	fields, err := t.list(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	if len(fields) == 0 { // a conflict is an error too, but comes with a tree
		return "", fmt.Errorf("%w; tracks need git 2.38 or later", err)
	}
	return t.line(ctx, "commit-tree", "--no-gpg-sign", "-p", ours, "-p", theirs, "-m", message, fields[0])
}

// branch points a new branch at a commit, and returns its name. It moves none that exists.
func (t *tree) branch(ctx context.Context, wanted, commit string) (string, error) {
	for name, n := wanted, 2; ; name, n = fmt.Sprint(wanted, "-", n), n+1 {
		switch at, _ := t.line(ctx, "rev-parse", "--verify", "--quiet", "refs/heads/"+name); at {
		case commit:
			return name, nil
		case "":
			return name, t.each(ctx, []string{"update-ref", "refs/heads/" + name, commit, ""})
		}
	}
}
