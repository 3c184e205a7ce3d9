package fix

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/evidence"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// categorize adds to a failure's category what only history can show.
func (t *track) categorize(ctx context.Context, f *failure, last verification) error {
	if f.Category == "" || f.Category == evidence.EnvironmentError {
		return nil
	}
	if t.Name == run.Merge {
		old, err := t.predatesMerge(ctx, *f)
		if !old {
			f.Category = evidence.IntegrationError
		}
		return err
	}
	passedThen := func(test string) bool {
		return !slices.Contains(last.Failing, test) && !t.writtenSince(ctx, last.Commit, test)
	}
	if last.Commit != "" && len(f.Tests) > 0 && !slices.ContainsFunc(f.Tests, passedThen) {
		last = verification{}
	}
	if regressed(f.Failure, last, t.Failures) {
		f.Category = evidence.Regression
	}
	return nil
}

// writtenSince reports whether a test's own name is in the track's files, but not in a commit's.
func (t *track) writtenSince(ctx context.Context, commit, test string) bool {
	name, _, _ := strings.Cut(test, "[")
	name = path.Base(strings.NewReplacer("::", "/", " › ", "/").Replace(name))
	in := func(commit string) bool {
		return t.tree.each(ctx, []string{"grep", "--quiet", "--word-regexp", "--fixed-strings", "-e", name, commit, "--"}) == nil
	}
	return !in(commit) && in(t.Head)
}

// recall records how a check ended, f being nil if it passed, and returns how it ended
// the time before. How it ended on fixes of these very files is not their past.
func (t *track) recall(check spec.Check, f *failure) (last verification) {
	r, now := t.repair, verification{Passed: true}
	if f != nil {
		now = verificationOf(f.Failure)
	}
	now.Commit, now.Start = t.Head, t.Start
	key := "verifications/" + job.Digest(r.project()+"\n"+path.Clean(r.Dir)+"\n"+check.Verify.String())
	r.mention(ledger.Update(r.Ledger, key, func(v *verification, _ bool) error {
		last, *v = *v, now
		return nil
	}))
	if last.Start == t.Head && last.Commit != t.Head {
		return verification{}
	}
	return last
}

// A verification is how a whole check last ended.
type verification struct {
	Passed bool `json:"passed"`
	// Failing is set only if every test ran and it has them all, so that the others are known to have passed.
	Failing []string `json:"failing,omitempty"`
	Commit  string   `json:"commit"`
	Start   string   `json:"start"` // what the fixes that led to Commit were made on
}

func verificationOf(f evidence.Failure) verification {
	if (f.Category == evidence.TestAssertion || f.Category == evidence.LogicError) && len(f.Tests) < evidence.MaxTests {
		return verification{Failing: f.Tests}
	}
	return verification{}
}

// regressed reports whether f is of a test that passed in the last verification.
// It stays a regression for as long as that test fails.
func regressed(f evidence.Failure, last verification, earlier []run.Failure) bool {
	if f.Category != evidence.TestAssertion && f.Category != evidence.LogicError && f.Category != evidence.RuntimeError {
		return false
	}
	if n := len(earlier); n > 0 && earlier[n-1].Category == string(evidence.Regression) && !anyBeyond(f.Tests, earlier[n-1].Tests) {
		return true
	}
	return last.Passed || len(last.Failing) > 0 && anyBeyond(f.Tests, last.Failing)
}

func anyBeyond(tests, known []string) bool {
	return slices.ContainsFunc(tests, func(test string) bool { return !slices.Contains(known, test) })
}
