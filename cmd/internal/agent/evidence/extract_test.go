package evidence

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestExtractGivesEveryField(t *testing.T) {
	got, _ := Extract(load(t, "testdata/tuning/gotest-subpackage.txtar").check())
	const said = "shop_test.go:12: Add(2, 3) = -1, want 5"
	want := Failure{
		dir: "/src/project", Tool: "go test", Category: TestAssertion, Error: said, Tests: []string{"TestAdd/two_and_three"},
		Places: []Place{{"cart/shop_test.go", 12}}, Assertions: []string{said}, Lines: []string{"3:" + said},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestGate(t *testing.T) {
	const failed = "--- FAIL: TestA (0.00s)\n    a_test.go:3: "
	for _, c := range []struct {
		output string
		exit   int
		want   Category // empty if not concrete
	}{
		{"", 1, ""},
		{"something went wrong", 1, ""},
		{"make: *** [Makefile:2: all] Error 1", 2, ""},
		{"a.c:1:2: warning: unused variable\nfailed", 1, ""},
		{"2027/01/04 10:00:00 main.go:12: starting", 1, ""},
		{"expected connection refused", 1, ""},
		{"", 127, EnvironmentError},
		{"cp: error writing 'a': No space left on device", 1, EnvironmentError},
		{"/usr/bin/python3: No module named pytest", 1, EnvironmentError},
		{failed + "DATABASE_URL is not set", 1, EnvironmentError},
		{failed + "want no error, got dial tcp: connect: connection refused", 1, EnvironmentError},
		{failed + `error "x" should contain "connection refused"`, 1, TestAssertion},
		{failed + strings.Repeat("step\n    a_test.go:3: ", 40) + "no such table: a", 1, IntegrationError},
		{failed + "output differs from a.golden", 1, LogicError},
		{"connection refused, retrying\ncheck.sh:3: expected 5, got 3", 1, TestAssertion},
		{"FAIL: wanted 5 but saw 3 (check.sh:3)", 1, TestAssertion},
		{"ok 1 - one\nnot ok 2 - two", 1, TestAssertion},
		{"check.sh: 4: Syntax error: end of file unexpected", 2, BuildError},
		{"a.py:1:1: F401 'os' imported but unused", 1, LintViolation},
		{"a.py:3: error: Incompatible return value type", 1, TypeError},
	} {
		f, concrete := Extract(Check{Output: c.output, ExitCode: c.exit})
		if concrete != (c.want != "") || concrete && f.Category != c.want {
			t.Errorf("%q: %s, concrete %v; want %q", c.output, f.Category, concrete, c.want)
		}
	}
}

func TestMissingModule(t *testing.T) {
	for _, c := range []struct {
		module string
		files  []string
		want   Category
	}{
		{"clac", nil, BuildError},
		{"requests", nil, EnvironmentError},
		{"shop.crat", []string{"src/shop/cart.py"}, BuildError},
		{"celery", []string{"shop/celery.py"}, EnvironmentError},
		{"google.cloud", []string{"shop/cart.py"}, EnvironmentError},
	} {
		output := "Traceback (most recent call last):\n  File \"test_calc.py\", line 1, in <module>\nModuleNotFoundError: No module named '" + c.module + "'"
		if f, _ := Extract(Check{Output: output, ExitCode: 1, Files: c.files}); f.Category != c.want {
			t.Errorf("%s among %v: %s, want %s", c.module, c.files, f.Category, c.want)
		}
	}
}

func TestProjectPlacesComeFirst(t *testing.T) {
	f, _ := Extract(Check{Dir: "/p", Output: "Error: no\n at a (/other/a.js:1:1)\n at b (/p/node_modules/b.js:2:1)\n at c (/p/c.js:3:1)"})
	if want := []Place{{"c.js", 3}, {"/other/a.js", 1}}; !slices.Equal(f.Places, want) {
		t.Errorf("got %v, want %v", f.Places, want)
	}
}

func TestLimits(t *testing.T) {
	var log strings.Builder
	for i := range 60 {
		fmt.Fprintf(&log, "--- FAIL: Test%d (0.00s)\n    a_test.go:%d: %s\n", i, i+1, strings.Repeat("é", 3000))
	}
	f, _ := Extract(Check{Output: log.String()})
	bounded(t, f)
	if got, want := []int{len(f.Tests), len(f.Places), len(f.Assertions), len(f.Lines)}, []int{50, 20, 10, 30}; !slices.Equal(got, want) {
		t.Errorf("got %v tests, places, assertions and lines, want %v", got, want)
	}
}

func bounded(t *testing.T, f Failure) {
	t.Helper()
	long := slices.ContainsFunc(slices.Concat(f.Tests, f.Assertions, f.Lines), func(s string) bool { return utf8.RuneCountInString(s) > maxText })
	if long || utf8.RuneCountInString(f.Error) > maxError || len(f.Tests) > MaxTests || len(f.Places) > maxPlaces ||
		len(f.Assertions) > maxAssertions || len(f.Lines) > maxLines {
		t.Errorf("over a limit: %+v", f)
	}
	if f.Category == "" || f.Category == Regression || f.Tests == nil || f.Places == nil || f.Assertions == nil || f.Lines == nil {
		t.Errorf("malformed: %#v", f)
	}
}

func FuzzExtract(f *testing.F) {
	for _, path := range recordings(f) {
		r := load(f, path)
		c := r.check()
		f.Add(c.Output, c.JUnit, c.ExitCode, r.Command)
	}
	f.Fuzz(func(t *testing.T, output string, junit []byte, exit int, verify string) {
		failure, _ := Extract(Check{Output: output, JUnit: junit, ExitCode: exit, Dir: projectDir})
		bounded(t, failure)
		failure.Fingerprint()
		for _, test := range failure.Tests {
			Narrow(verify, test)
		}
	})
}

// The rate must be the same at both sizes.
func BenchmarkExtract(b *testing.B) {
	var all strings.Builder
	for _, path := range recordings(b) {
		all.WriteString(load(b, path).check().Output)
	}
	for name, unit := range map[string]string{
		"recordings": all.String(),
		"noise":      "2027/01/04 10:00:00 request 12 served from the cache\n",
		"one-line":   "a.go:1",
		"go-tests":   "--- FAIL: TestA (0.00s)\n    a_test.go:3: no\n",
		"tracebacks": "Traceback (most recent call last):\n",
		"errors":     "Error: no\n",
		"junit":      "<testsuite><testcase><failure>no</failure></testcase>",
	} {
		for _, mib := range []int{1, 4} {
			c := Check{Output: strings.Repeat(unit, mib<<20/len(unit)), ExitCode: 1}
			b.Run(fmt.Sprintf("%s/%dMiB", name, mib), func(b *testing.B) {
				b.SetBytes(int64(len(c.Output)))
				for b.Loop() {
					Extract(c)
				}
			})
		}
	}
}

func TestGuidance(t *testing.T) {
	seen := map[string]bool{}
	for _, c := range []Category{"", TestAssertion, Regression, BuildError, TypeError, LintViolation, RuntimeError, LogicError, IntegrationError, EnvironmentError} {
		for _, again := range []bool{false, true} {
			text := Guidance(c, again)
			if seen[text] || strings.Contains(text, "different approach") != again {
				t.Errorf("Guidance(%s, %v) = %q", c, again, text)
			}
			seen[text] = true
		}
	}
}
