package fix

import (
	"context"
	"path/filepath"

	"github.com/walle/walle/cmd/internal/agent/evidence"
	"github.com/walle/walle/spec"
)

// A test that runs alone may need the others, or be missed by its selection. So what
// it does after a fix counts only against what it did alone before.

func (t *track) aloneLog() string { return filepath.Join(t.folder(len(t.Fixes)+1), "alone.txt") }

// isolate finds the command that shows f's error by running just its first test.
func (t *track) isolate(ctx context.Context, f *failure) error {
	if len(f.Tests) == 0 {
		return nil
	}
	script, ok := evidence.Narrow(f.check.Verify.String(), f.Tests[0])
	if !ok {
		return nil
	}
	t.say("does %s fail alone, too?", f.Tests[0])
	command := spec.Command{Script: script}
	alone, err := t.once(ctx, f.check, command, t.Head, t.aloneLog())
	if alone != nil && alone.StartsAs(f.Failure) {
		f.alone = command
	}
	return err
}

// narrowly runs just the test that failed before, if that could be isolated, and
// returns how it fails now. Anything else that goes wrong is left to the whole check.
func (t *track) narrowly(ctx context.Context, before *failure) (*failure, error) {
	if before == nil || before.alone.IsZero() {
		return nil, nil
	}
	t.say("first, only %s", before.Tests[0])
	f, err := t.twice(ctx, before.check, before.alone)
	switch {
	case f == nil:
		t.seen[before.alone.Script] = t.Head
		return nil, err
	case !ran(f):
		return nil, nil
	case f.StartsAs(before.Failure):
		f.Failure = before.Failure
		return f, nil
	}
	return f, t.categorize(ctx, f, verification{})
}

// ran reports whether a narrowed command that ended in f, or else passed, ran its test.
func ran(f *failure) bool { return f == nil || len(f.Tests) > 0 }

// silenced returns a test that has failed on this track and now does not run, if
// there is one. A check that passes proves nothing about it.
func (t *track) silenced(ctx context.Context) (string, error) {
	for _, f := range t.Failures {
		for _, test := range f.Tests {
			for _, check := range t.checks {
				if gone, err := t.gone(ctx, check, test, f.Commit); gone || err != nil {
					return test, err
				}
			}
		}
	}
	return "", nil
}

// gone reports whether a check runs a test at a commit, but not at the head.
func (t *track) gone(ctx context.Context, check spec.Check, test, commit string) (bool, error) {
	script, ok := evidence.Narrow(check.Verify.String(), test)
	if !ok || commit == t.Head || t.seen[script] == t.Head {
		return false, nil
	}
	t.seen[script] = t.Head
	t.say("does %s still run?", test)
	command := spec.Command{Script: script}
	if now, err := t.once(ctx, check, command, t.Head, t.aloneLog()); ran(now) {
		return false, err
	}
	then, err := t.onceAt(ctx, check, command, commit, t.aloneLog())
	return err == nil && ran(then), err
}
