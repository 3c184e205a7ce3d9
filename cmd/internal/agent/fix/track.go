package fix

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

// A track is the loop of checks and fixes in one worktree.
type track struct {
	run.Track
	repair *repair
	own    spec.Check
	checks []spec.Check // all that must pass, in order
	bench  Bench
	tree   *tree
	seen   map[string]string // the last commit that each single test has been tried on
}

func (r *repair) track(name string, bench Bench, check spec.Check) *track {
	record, _ := r.progress(name)
	return &track{Track: record, repair: r, own: check, checks: []spec.Check{check}, bench: bench, tree: treeOf(bench), seen: map[string]string{}}
}

// work goes on until the track has a result. start is where it begins, if it has not.
func (t *track) work(ctx context.Context, start string) error {
	if t.Start == "" {
		t.Start, t.Head = start, start
	}
	if err := errors.Join(t.save(), t.tree.restore(ctx, t.Head)); err != nil || t.Result != "" {
		return err
	}
	if err := t.vetGlobs(ctx); err != nil {
		return err
	}
	if s, err := t.setUp(ctx); err != nil || s.cause != "" {
		return errors.Join(err, t.block(s))
	}
	var failed *failure
	for t.Result == "" {
		var err error
		if failed, err = t.verify(ctx, failed); err == nil && failed != nil {
			err = t.respond(ctx, failed)
		}
		if err != nil {
			return err
		}
	}
	return t.save()
}

func (t *track) setUp(ctx context.Context) (stop, error) {
	if t.repair.Setup.IsZero() {
		return stop{}, nil
	}
	var said output.Tail
	result, err := t.exec(ctx, t.repair.Setup, proc.Command{Stdout: &said, Stderr: &said})
	if err == nil && !result.OK() {
		return stopFor(run.Environment, "its setup failed with %s", result.With(t.repair.Masker.String(said.String()))), nil
	} else if err != nil {
		return stop{}, err
	}
	return stop{}, t.tree.install(ctx, t.Head)
}

// respond counts a failure, unless a run that was cut off already has, and does what the matrix says.
func (t *track) respond(ctx context.Context, f *failure) error {
	if n := len(t.Failures); n == 0 || t.Failures[n-1].Commit != t.Head {
		t.Failures = append(t.Failures, f.record(t.Head))
	}
	different, s := next(t.Track, t.repair.MaxAttempts)
	if s.cause != "" {
		return t.block(s)
	}
	if err := t.isolate(ctx, f); err != nil {
		return err
	}
	s, err := t.attempt(ctx, *f, different)
	if err != nil {
		return err
	}
	return t.block(s)
}

// block ends the track, if s is a reason to.
func (t *track) block(s stop) error {
	if s.cause != "" {
		t.Result, t.Cause, t.Detail = run.Blocked, s.cause, s.detail
		t.say("stopped: %s", s.detail)
	}
	return t.save()
}

func (t *track) save() error { return t.repair.save(t.Track) }

func (t *track) say(format string, args ...any) {
	who := "walle: "
	if t.Name != "" {
		who += t.Name + ": "
	}
	t.repair.Say(who + words.Line(fmt.Sprintf(format, args...), 300))
}

// dir is where the track's commands run.
func (t *track) dir() string { return filepath.Join(t.bench.Top(), t.repair.Dir) }

// folder holds the files of attempt n.
func (t *track) folder(n int) string { return attemptFolder(t.repair.Folder, t.Name, n) }

func attemptFolder(top, track string, n int) string {
	return filepath.Join(top, strings.TrimPrefix(track+"-", "-")+"attempt-"+strconv.Itoa(n))
}

// exec runs one of the recipe's commands. One that cannot start exits as in a shell.
func (t *track) exec(ctx context.Context, command spec.Command, c proc.Command) (proc.Result, error) {
	const notFound = 127
	c.Argv, c.Dir = command.Args(t.repair.Job.Shell), t.dir()
	// Python trusts its cache if a file's size and second are unchanged, as after a quick fix.
	c.Env = slices.Concat(t.bench.Env(), []string{"PYTHONDONTWRITEBYTECODE=1"}, c.Env)
	result, err := t.bench.Exec(ctx, c, false)
	if err != nil {
		fmt.Fprintln(c.Stderr, err)
		result = proc.Result{ExitCode: notFound}
	}
	if ctx.Err() != nil {
		return result, fmt.Errorf("it was running %s", words.Line(command.String(), 200))
	}
	return result, nil
}
