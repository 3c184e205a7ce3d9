package evidence

import (
	"strings"
	"testing"
)

func TestFingerprint(t *testing.T) {
	says := func(text string) string { return "--- FAIL: TestA (0.01s)\n    a_test.go:3: " + text + "\n" }
	const other = "--- FAIL: TestB (0.00s)\n    a_test.go:9: no\n"
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{says("no"), "=== RUN   TestA\n    a_test.go:8: no\n--- FAIL: TestA (2.50s)\n", true},
		{says("no") + other, other + says("no"), true},
		{says("at 2027-01-04T10:00:00Z"), says("at 2027-01-05T11:30:07.5+01:00"), true},
		{says("gave up after 1.2s (30 ms)"), says("gave up after 1m3s (7 ms)"), true},
		{says("0xc000012345 in goroutine 7, pid 12"), says("0xc000abcdef in goroutine 19, pid 3456"), true},
		{says("open /tmp/TestA12/001/x: bad"), says("open /tmp/TestA9876/001/x: bad"), true},
		{says("GET 127.0.0.1:4001: 500"), says("GET 127.0.0.1:39002: 500"), true},
		{"a.ts(1,2): error TS2322: no", "a.ts(14,9): error TS2322: no", true},
		{"/p/a.js\n  1:7  error  no  semi", "/p/a.js\n  12:17  error  no  semi", true},
		{"a.c:(.text+0x5): undefined reference to `f'", "a.c:(.text+0x1a): undefined reference to `f'", true},
		{"check.sh:3: expected 5, got 3", "check.sh:4: expected 5, got 3", true},

		{"check.sh:3: expected 5, got 3", "check.sh:3: expected 5, got 4", false},
		{says("got 3s, want 5s"), says("got 4s, want 5s"), false},
		{says("got 0xff"), says("got 0xfe"), false},
		{says("got 2027-01-04"), says("got 2027-01-05"), false},
		{says("no"), says("no") + other, false},
		{says("no"), "--- FAIL: TestC (0.01s)\n    a_test.go:3: no\n", false},
		{"a.go:1:1: undefined: x\na.go:2:1: undefined: y", "a.go:1:1: undefined: x", false},
		{"/p/a.js\n  1:7  error  no  semi", "/p/b.js\n  1:7  error  no  semi", false},
	} {
		a, _ := Extract(Check{Output: c.a, ExitCode: 1})
		b, _ := Extract(Check{Output: c.b, ExitCode: 1})
		b.Category = Regression
		if same := a.Fingerprint() == b.Fingerprint(); same != c.same {
			t.Errorf("same = %v for\n%s\n%s", same, c.a, c.b)
		}
	}
}

func TestFingerprintIgnoresTheFoldersOfARun(t *testing.T) {
	in := func(run, file string) string {
		dir, temp := "/home/a/workspaces/"+run, "/home/a/tmp/"+run
		f, _ := Extract(Check{Output: dir + "/" + file + ":3: cannot open " + temp + "/Test" + run + "/x", ExitCode: 1, Dir: dir, Temp: temp})
		return f.Fingerprint()
	}
	if in("1", "a.py") != in("2", "a.py") || in("1", "a.py") == in("1", "b.py") {
		t.Error("a fingerprint must go by the project's files, and not by where they are")
	}
}

func TestALackIsFoundAtTheEndsOfALongLog(t *testing.T) {
	for _, c := range []struct {
		before, after int
		found         bool
	}{{999, 3000, true}, {3000, 999, true}, {1000, 1000, false}} {
		log := strings.Repeat("busy\n", c.before) + "connection refused\n" + strings.Repeat("busy\n", c.after)
		if _, found := Extract(Check{Output: log, ExitCode: 1}); found != c.found {
			t.Errorf("%+v: got %v", c, found)
		}
	}
}
