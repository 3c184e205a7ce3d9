package fix

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/walle/walle/cmd/internal/agent/evidence"
	"github.com/walle/walle/cmd/internal/model/run"
)

// history makes a track from failures such as "A1 B1": a category, then what tells its errors apart.
func history(failures string) (t run.Track) {
	categories := map[byte]evidence.Category{'A': evidence.TestAssertion, 'B': evidence.BuildError, 'L': evidence.LintViolation, 'E': evidence.EnvironmentError}
	for _, f := range strings.Fields(failures) {
		t.Failures = append(t.Failures, run.Failure{Category: string(categories[f[0]]), Fingerprint: f})
	}
	t.Fixes = make([]run.Fix, len(t.Failures)-1)
	return t
}

func TestRetryMatrix(t *testing.T) {
	for _, c := range []struct {
		failures  string
		most      int
		different bool
		cause     run.Cause
	}{
		{"A1", 5, false, ""},
		{"A1 A2", 5, true, ""},
		{"A1 A2 A3", 5, true, run.ThirdFailure},
		{"A1 A2 B1", 5, false, ""},
		{"A1 B1 A2", 5, true, ""},
		{"A1 B1 A2 B2 A3", 5, true, run.ThirdFailure},
		{"A1 B1 L1", 2, false, run.MaxAttempts},
		{"A1 A2 A3", 2, true, run.ThirdFailure},
		{"A1 A1", 5, true, run.SameError},
		{"A1 B1 A1", 5, true, run.Alternating},
		{"A1 A2 A1", 5, true, run.ThirdFailure},
		{"?", 5, false, run.NoEvidence},
		{"A1 ?", 5, false, run.NoEvidence},
		{"A1 E1", 5, false, run.Environment},
	} {
		if different, s := next(history(c.failures), c.most); different != c.different || s.cause != c.cause {
			t.Errorf("%s, at most %d: got %v and %q, want %v and %q", c.failures, c.most, different, s.cause, c.different, c.cause)
		}
	}
}

func TestNoHistoryOutlastsTheMatrix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		most, failures, counts := rapid.IntRange(1, 20).Draw(t, "max_attempts"), "", map[byte]int{}
		for attempts := 0; ; attempts++ {
			f := rapid.StringMatching(`[ABL][1-9]`).Draw(t, "failure")
			failures += " " + f
			if _, s := next(history(failures), most); s.cause != "" {
				return
			}
			if counts[f[0]]++; counts[f[0]] > 2 || attempts >= most || strings.Count(failures, f) > 1 {
				t.Fatalf("it went on after%s", failures)
			}
		}
	})
}

func TestRegression(t *testing.T) {
	failing := func(c evidence.Category, tests ...string) evidence.Failure {
		return evidence.Failure{Category: c, Tests: tests}
	}
	x := failing(evidence.TestAssertion, "x")
	for name, c := range map[string]struct {
		now     evidence.Failure
		last    verification
		earlier []run.Failure
		want    bool
	}{
		"never verified":         {x, verification{}, nil, false},
		"all passed":             {x, verification{Passed: true}, nil, true},
		"it failed then too":     {x, verificationOf(x), nil, false},
		"only another failed":    {x, verificationOf(failing(evidence.TestAssertion, "y")), nil, true},
		"a panic hid it":         {x, verificationOf(failing(evidence.RuntimeError, "y")), nil, false},
		"nothing could be built": {x, verificationOf(failing(evidence.BuildError)), nil, false},
		"it is no test":          {failing(evidence.BuildError), verification{Passed: true}, nil, false},
		"it is still not mended": {x, verificationOf(x), []run.Failure{{Category: "REGRESSION", Tests: x.Tests}}, true},
	} {
		if got := regressed(c.now, c.last, c.earlier); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestGuard(t *testing.T) {
	g := guard{dir: "app/", scope: []string{"src/**", "*.md", "lib"}, protect: tests(), scripts: []string{"app/src/check.sh"}, maxLines: 9, maxFiles: 9}
	for path, want := range map[string]run.Cause{
		"app/src/a/b.go": "", "docs/x.md": "", "app/lib/x": "", "app/src/contest.go": "", "app/src/test": "", "app/src/latest_news.py": "",
		"src/a.go": run.OutOfScope, "app/main.go": run.OutOfScope, "app/srcs/a.go": run.OutOfScope,
		"app/src/a_test.go": run.Protected, "tests/a/b.py": run.Protected, "app/src/a.test.tsx": run.Protected, "app/src/.gitignore": run.Protected,
		"app/src/test_a.py": run.Protected, "app/src/testdata/x.md": run.Protected, "app/src/check.sh": run.Protected,
	} {
		if got := g.judge([]edit{{path, 1}}).cause; got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	if got := (guard{scope: []string{"."}, maxLines: 1, maxFiles: 1}).judge([]edit{{"a/b", 1}}); got.cause != "" {
		t.Errorf("a scope of . gave %v", got)
	}
}

func TestHypothesis(t *testing.T) {
	for answer, want := range map[string]run.Hypothesis{
		"no JSON, but func() { return }":                           {},
		`{"what": "a"} then {"what": "b"} and {"other": 1}`:        {What: "b"},
		"```json\n{\n \"why\": \"a {brace}\\nand more\"\n}\n```":   {Why: "a {brace}; and more"},
		`{"why": "x", "where": 7, "confidence": "medium"}`:         {Why: "x", Confidence: "MED"},
		`{"confidence": "High (follows from the test below)"}`:     {Confidence: "HIGH"},
		`{"hypothesis": {"What": "x", "Confidence": "very low."}}`: {What: "x", Confidence: "LOW"},
	} {
		if got := hypothesisIn(answer); got != want {
			t.Errorf("%s: got %+v", answer, got)
		}
	}
	if long := hypothesisIn(`{"why": "` + strings.Repeat("x", 1000) + `"}`); len([]rune(long.Why)) != 400 {
		t.Errorf("a field came to %d characters", len([]rune(long.Why)))
	}
}
