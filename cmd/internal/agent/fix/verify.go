package fix

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/walle/walle/cmd/internal/agent/evidence"
	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

const (
	fullLog  = "full-log.txt"
	maxJUnit = 8 << 20
	maxError = 1000 // characters, in the record
	maxNamed = 20   // tests, in the record
)

// A failure is a check that did not pass. It has no Category if it gave no evidence.
type failure struct {
	evidence.Failure
	check    spec.Check
	alone    spec.Command // shows the same error by running one test; may be zero
	exitCode int
	output   string
}

func (f failure) record(commit string) run.Failure {
	r := run.Failure{
		Commit: commit, Category: string(f.Category), Fingerprint: f.Fingerprint(),
		Error: words.Cut(f.Error, maxError), Tests: f.Tests[:min(len(f.Tests), maxNamed)],
	}
	for _, p := range f.Places {
		r.Places = append(r.Places, p.String())
	}
	return r
}

// verify returns how the track's head fails, or else gives the track its result.
// before is the failure that the last fix was for, if any.
func (t *track) verify(ctx context.Context, before *failure) (*failure, error) {
	if f, err := t.conflict(ctx); f != nil || err != nil {
		return f, err
	}
	if f, err := t.narrowly(ctx, before); f != nil || err != nil || t.Result != "" {
		return f, err
	}
	for _, check := range t.checks {
		f, err := t.twice(ctx, check, check.Verify)
		if err != nil || t.Result != "" {
			return nil, err
		}
		if f != nil {
			return f, t.categorize(ctx, f, t.recall(check, f))
		}
	}
	if test, err := t.silenced(ctx); err != nil {
		return nil, err
	} else if test != "" {
		return nil, t.retract(ctx, stopFor(run.Protected, "the fix keeps %s from running; the change was undone", test))
	}
	for _, check := range t.checks {
		t.recall(check, nil)
	}
	if t.Result = run.Passed; t.Head != t.Start {
		t.Result = run.Fixed
		t.confirm()
	}
	t.say("the check passes")
	return nil, nil
}

// twice gives a command that fails a plain rerun. If that passes, the track is flaky.
func (t *track) twice(ctx context.Context, check spec.Check, command spec.Command) (*failure, error) {
	log := filepath.Join(t.folder(len(t.Fixes)+1), fullLog)
	f, err := t.once(ctx, check, command, t.Head, log)
	if f == nil {
		return nil, err
	}
	t.say("it failed; running it again, in case it is flaky")
	again, err := t.once(ctx, check, command, t.Head, log)
	if again == nil && err == nil {
		t.Failures = append(t.Failures, f.record(t.Head))
		t.Result, t.Detail = run.Flaky, "the check failed, and then passed on a plain rerun"
		t.say("flaky: %s", t.Detail)
	}
	return again, err
}

// onceAt is once for another commit than the head.
func (t *track) onceAt(ctx context.Context, check spec.Check, command spec.Command, commit, path string) (*failure, error) {
	if err := t.tree.restore(ctx, commit); err != nil {
		return nil, err
	}
	f, err := t.once(ctx, check, command, commit, path)
	return f, cmp.Or(err, t.tree.restore(ctx, t.Head))
}

// once runs a command on the commit that is checked out, and leaves that as it was.
// If it fails, its output is kept at path.
func (t *track) once(ctx context.Context, check spec.Check, command spec.Command, commit, path string) (*failure, error) {
	report := filepath.Join(t.dir(), check.JUnit)
	if check.JUnit != "" {
		_ = os.Remove(report) // one that git ignores would be the last check's
	}
	_ = os.Remove(path + ".new")
	log := output.NewLog(path + ".new")
	capture := output.NewCapture(t.repair.Masker, log, log)
	result, err := t.exec(ctx, command, proc.Command{Stdout: capture.Stdout(), Stderr: capture.Stderr()})
	said := capture.Close()
	if err = errors.Join(err, log.Close()); err != nil || result.OK() {
		_ = os.Remove(path + ".new")
		_ = os.Remove(filepath.Dir(path)) // unless it holds a failure's log
		return nil, cmp.Or(err, t.tree.tidy(ctx, commit))
	}
	text, _ := os.ReadFile(path + ".new") // there is none if it printed nothing
	_ = os.Rename(path+".new", path)
	files, err := t.tree.list(ctx, "-C", t.dir(), "ls-files", "-z")
	in := evidence.Check{Output: string(text), ExitCode: result.ExitCode, Dir: t.dir(), Temp: environ.Env(t.bench.Env()).Get("TMPDIR"), Files: files}
	if check.JUnit != "" {
		written, _ := disk.ReadUntrusted(report, maxJUnit+1)
		if len(written) > maxJUnit {
			written = written[:maxJUnit]
			t.say("only the first %d MiB of %s are read", maxJUnit>>20, check.JUnit)
		}
		in.JUnit = []byte(t.repair.Masker.String(string(written)))
		if len(in.JUnit) == 0 {
			t.say("the check wrote no JUnit report at %s", check.JUnit)
		}
	}
	found, concrete := evidence.Extract(in)
	if !concrete {
		found = evidence.Failure{Error: result.With(said)}
	}
	if err = cmp.Or(err, t.tree.tidy(ctx, commit)); err != nil {
		return nil, err
	}
	return &failure{Failure: found, check: check, exitCode: result.ExitCode, output: in.Output}, nil
}
