package keeper

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/confine"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/git"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/cmd/internal/engine/workspace"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

// A shell runs a job's commands, all in the same way: its checks, its phases and
// its proofs get one environment, one confinement and one mask.
type shell struct {
	job    *spec.Job
	base   proc.Command // what every command has in common
	masker *mask.Masker
	roots  []string // where it may write; nil if anywhere
	temp   string

	stdout, stderr io.Writer    // may be nil
	waiting        func(func()) // if set, runs the wait for each command
	survivors      bool         // some process could not be ended
}

// newShell returns the shell for an order's job. If the job is confined, temp is
// emptied and becomes its temp folder.
func newShell(o Order, temp string) (*shell, error) {
	j := o.Job
	env, err := environ.Of(j)
	sh := &shell{job: j, base: proc.Command{Dir: j.Dir, Env: env}, masker: secrets.OfRun(env, j, o.Settings)}
	if j.Workspace.Mode == spec.Worktree {
		sh.base.Env = git.Env(env)
	}
	if j.Permissions.WriteRoots != nil {
		sh.temp = temp
		sh.close() // a lost run may have left it
		sh.roots = append(slices.Clone(j.Permissions.WriteRoots), sh.temp)
		sh.setenv("TMPDIR", sh.temp)
		if err == nil {
			err = os.MkdirAll(sh.temp, 0o700)
		}
	}
	return sh, err
}

func (sh *shell) close() {
	if sh.temp != "" && !proc.HasChildren() {
		_ = workspace.Remove(sh.temp) // tried again before the next run
	}
}

func (sh *shell) setenv(name, value string) { sh.base.Env = append(sh.base.Env, name+"="+value) }

// enter makes a workspace the place where commands run.
func (sh *shell) enter(p workspace.Place) {
	sh.base.Dir = p.Dir
	if sh.roots != nil {
		sh.roots = append(sh.roots, p.Writable...)
	}
}

// An exit is how a command ended, with its last words.
type exit struct {
	proc.Result
	command  spec.Command
	said     string
	notBegun error
}

// run runs a command. adjust may be nil.
func (sh *shell) run(ctx context.Context, command spec.Command, adjust func(*proc.Command)) exit {
	e, c := exit{command: command, Result: proc.Result{ExitCode: -1}}, sh.base
	if c.Argv = command.Args(sh.job.Shell); sh.roots != nil {
		if c.Argv, e.notBegun = confine.Wrap(c.Argv, sh.roots); e.notBegun != nil {
			return e
		}
	}
	capture := output.NewCapture(sh.masker, sh.stdout, sh.stderr)
	c.Stdout, c.Stderr = capture.Stdout(), capture.Stderr()
	if adjust != nil {
		adjust(&c)
	}
	wait := func() { e.Result, e.notBegun = proc.Run(ctx, c) }
	if sh.waiting != nil {
		sh.waiting(wait)
	} else {
		wait()
	}
	e.said = capture.Close()
	sh.survivors = sh.survivors || len(e.Survivors) > 0
	return e
}

// explain says how a command ended, in its own words if it had any.
func (sh *shell) explain(e exit, how string) string {
	switch {
	case e.notBegun != nil:
		return sh.masker.String("cannot start: " + e.notBegun.Error())
	case e.said == "":
		return fmt.Sprintf("%s, with no output from: %s", how, words.Line(sh.masker.String(e.command.String()), 200))
	}
	return how + ": " + e.said
}

// likelyCause names a common mistake that the shell's own error does not.
func (sh *shell) likelyCause(e exit) string {
	const notFound = 127
	switch script := e.command.Script; {
	case e.ExitCode == notFound && strings.Contains(sh.job.Env["PATH"], "$"):
		return " (`env` does not expand the $ in PATH; an env_file does)"
	case e.ExitCode == notFound && sh.job.Workspace.Mode != spec.Current && strings.Contains(e.said, "./"):
		return " (it runs in its workspace; the recipe's folder is $WALLE_RECIPE_DIR)"
	case sh.roots != nil && strings.Contains(strings.ToLower(e.said), "permission denied"):
		return " (it is confined to its workspace and `permissions.write_roots`)"
	case e.ExitCode > 0 && e.said == "" && (strings.Contains(script, "2>&1") || strings.Contains(script, "2>/dev/null")):
		return " (take out the redirect, and walle can quote the error)"
	}
	return ""
}

// test runs a command for its verdict.
func (sh *shell) test(ctx context.Context, command spec.Command) (ok bool, detail string) {
	e := sh.run(ctx, command, nil)
	if e.notBegun == nil && e.OK() {
		return true, e.String()
	}
	return false, sh.explain(e, e.String())
}

// git runs git for walle itself, and so outside the job's confinement.
func (sh *shell) git(ctx context.Context, dir string, args ...string) (string, error) {
	var stdout strings.Builder
	unconfined := shell{job: sh.job, base: sh.base, masker: sh.masker}
	e := unconfined.run(ctx, spec.Command{Argv: append([]string{"git"}, args...)}, func(c *proc.Command) {
		c.Dir, c.Stdout = dir, &stdout
	})
	if e.notBegun != nil || !e.OK() {
		return stdout.String(), fmt.Errorf("%s", sh.explain(e, e.String()))
	}
	return stdout.String(), nil
}
