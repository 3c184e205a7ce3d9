package fix

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
)

const changeFile = "change.diff"

// attempt has the fixer change the tree once. The change is kept unless there is a reason to stop.
func (t *track) attempt(ctx context.Context, f failure, different bool) (stop, error) {
	t.Fixes = append(t.Fixes, run.Fix{Failure: len(t.Failures) - 1})
	g := t.guard() // before the fixer can change which scripts there are
	n, fb := len(t.Fixes), t.feedback(f, g, different)
	env, err := fb.write(t.folder(n), t.Start)
	if err = cmp.Or(err, t.save()); err != nil {
		return stop{}, err
	}
	t.say("attempt %d, at this %s: %s", n, fb.Category, f.Error)

	var answer, complaint string
	if t.repair.Hook.IsZero() {
		reset := func() error { return t.tree.restore(ctx, t.Head) }
		answer, err = t.bench.Ask(ctx, Question{Prompt: fb.prompt(t.folder(n)), Dir: t.dir(), Env: env, Reset: reset})
	} else {
		answer, complaint, err = t.callHook(ctx, env)
	}
	switch halt, _ := errors.AsType[Halt](err); {
	case halt.Stop.Ceiling() && ctx.Err() == nil:
		return stopFor(run.OverBudget, "its budget is used up: %s", halt.Message), t.tree.restore(ctx, t.Head)
	case halt.Verdict == run.NoRoute || halt.Verdict == run.NoLogin: // no model saw it
		t.Fixes = t.Fixes[:n-1]
		return stop{}, errors.Join(err, t.save())
	case err != nil:
		return stop{}, err
	}

	fix := run.Fix{Failure: len(t.Failures) - 1, Ended: true, Hypothesis: hypothesisIn(t.repair.Masker.String(answer))}
	s, err := t.judge(ctx, g, &fix)
	if err != nil {
		return stop{}, err
	}
	if s.cause == run.NoChange && complaint != "" {
		s.detail += ": " + complaint
	}
	fix.Claim = t.propose(fix)
	t.Fixes[n-1], t.Head = fix, cmp.Or(fix.Commit, t.Head)
	return s, t.tree.restore(ctx, t.Head)
}

// callHook runs the fix hook. Its exit code is only a complaint, since the check decides.
func (t *track) callHook(ctx context.Context, env []string) (answer, complaint string, err error) {
	var stdout ending
	var stderr output.Tail
	result, err := t.exec(ctx, t.repair.Hook, proc.Command{Env: env, Stdout: &stdout, Stderr: &stderr})
	if err == nil && !result.OK() {
		complaint = words.Line(t.repair.Masker.String("the hook ended with "+result.String()+" "+stderr.String()), 300)
		t.say("%s", complaint)
	}
	return string(stdout), complaint, err
}

// An ending keeps the end of what is written to it.
type ending []byte

func (e *ending) Write(p []byte) (int, error) {
	if *e = append(*e, p...); len(*e) > 2*maxAnswer {
		*e = append((*e)[:0], (*e)[len(*e)-maxAnswer:]...)
	}
	return len(p), nil
}

// judge commits what the fixer did, and gives fix that commit if no rule objects.
func (t *track) judge(ctx context.Context, g guard, fix *run.Fix) (stop, error) {
	subject := cmp.Or(fix.Hypothesis.What, "Fix "+t.Failures[fix.Failure].Error)
	commit, built, err := t.tree.sources(ctx, t.Head, words.Line(subject, 72))
	if len(built) > 0 {
		t.say("new binary files are no part of a fix: %s", strings.Join(built, ", "))
	}
	if err != nil {
		return stop{}, err
	}
	commits := []string{t.Start}
	for _, earlier := range t.Fixes {
		if earlier.Commit != "" {
			commits = append(commits, earlier.Commit)
		}
	}
	states, statesErr := t.tree.states(ctx, append(commits, commit)...)
	own, ownErr := t.tree.edits(ctx, t.Head, commit)
	all, allErr := t.tree.edits(ctx, t.Start, commit)
	patch, err := t.tree.patch(ctx, t.Head, commit)
	if err = cmp.Or(err, statesErr, ownErr, allErr); err != nil {
		return stop{}, err
	}
	for _, e := range own[:min(len(own), maxNamed)] {
		fix.Files = append(fix.Files, e.path)
	}
	fix.Change = gist(patch)
	s := cmp.Or(g.judge(all), doubt(fix.Hypothesis), changeLoop(t.Track, fix.Change, states))
	if s.cause == "" {
		fix.Commit = commit
	} else if patch != "" {
		s.detail += "; the change was undone"
	}
	return s, os.WriteFile(filepath.Join(t.folder(len(t.Fixes)), changeFile), []byte(t.repair.Masker.String(patch)), 0o600)
}

func doubt(h run.Hypothesis) stop {
	if h.Confidence == low {
		return stopFor(run.LowConfidence, "the fixer's confidence is LOW")
	}
	return stop{}
}

// retract takes back the last fix, which had been kept, and ends the track.
func (t *track) retract(ctx context.Context, s stop) error {
	last := &t.Fixes[len(t.Fixes)-1]
	t.Head, last.Commit = t.Failures[last.Failure].Commit, ""
	return errors.Join(t.tree.restore(ctx, t.Head), t.block(s))
}
