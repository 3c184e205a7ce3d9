package evidence

import (
	"slices"
	"strings"
)

const goTest = "go test"

var (
	goMarker = lazy(`^ *(?:=== (RUN|CONT|NAME|PAUSE) +|--- (FAIL|PASS|SKIP): )(\S+)`)
	goEnd    = lazy(`^(?:FAIL|ok) +(\S+) +(?:[\d.]+s|\(cached\)|\[)`)
	goNoise  = lazy(`^(FAIL|PASS|=+|exit status \d+|coverage: .*)$`)
	goCrash  = lazy(`^(panic: |fatal error: |WARNING: DATA RACE|SIG[A-Z]+: )`)
	goStack  = lazy(`^(goroutine \d+ |runtime stack:|\[signal |(Read|Write) at )`)
	goFrame  = lazy(`^ +(\S.*\.go):(\d+)(?: \+0x.*)?$`)
	goLog    = lazy(`^ +(\S+\.go):(\d+):(?: |$)`)
	goHung   = lazy(`^ +((?:Test|Fuzz|Example)\S*) \(\d.*s\)$`)
)

// readGoTest reads each package's output apart, as test names recur.
func readGoTest(lines []line, p *project) []finding {
	var found []finding
	for len(lines) > 0 {
		own, importPath := goEnd.before(lines), ""
		if lines = lines[len(own):]; len(lines) > 0 {
			importPath, lines = goEnd.groups(lines[0].text)[1], lines[1:]
		}
		for _, f := range readGoPackage(own) {
			for i, at := range f.places {
				f.places[i].File = p.inPackage(importPath, at.File)
			}
			found = append(found, f)
		}
	}
	return found
}

func readGoPackage(lines []line) []finding {
	var failed []section
	said := map[string][]line{} // with -v, a test speaks before its verdict
	parents := map[string]bool{}
	for _, s := range sections(lines, goMarker, goNoise) {
		test := s.groups[3]
		said[test] = append(said[test], goCrash.before(s.body)...)
		if s.groups[2] == "FAIL" {
			failed = append(failed, s)
			parents[test[:max(strings.LastIndexByte(test, '/'), 0)]] = true
		}
	}
	crash, crashed := readGoCrash(lines)
	var found []finding
	for _, s := range failed {
		test := s.groups[3]
		message, pending := said[test]
		delete(said, test) // -count repeats a verdict
		if !pending || parents[test] && len(message) == 0 {
			continue
		}
		message = pastLogging(message)
		f := finding{tool: goTest, test: test, category: TestAssertion, message: s.or(message), places: goLog.places(message)}
		if strings.HasPrefix(test, "Example") {
			f.category = LogicError
		}
		found = append(found, f)
	}
	if !crashed {
		return found
	}
	return blame(found, crash)
}

// pastLogging skips what a test logged before it failed. t.Log and t.Error look
// alike, so it goes by the wording, or else keeps the end.
func pastLogging(said []line) []line {
	for i, l := range said {
		if goLog.in(l.text) && (failing.in(l.text) || missingProgram.in(l.text) || missingResource.in(l.text)) {
			return said[i:]
		}
	}
	for i := len(said) - 1; i >= maxMessage; i-- {
		if goLog.in(said[i].text) {
			return said[i:]
		}
	}
	return said
}

// blame gives a crash to the test that it happened in. A race fails the test
// that saw it, a timeout lists those still running, and a panic follows the
// verdict on its test.
func blame(found []finding, crash finding) []finding {
	i := len(found) - 1
	switch {
	case crash.test != "":
		i = -1
	case strings.Contains(crash.message[0].text, "DATA RACE"):
		i = slices.IndexFunc(found, func(f finding) bool { return strings.Contains(join(f.message), "race detected") })
	}
	if i < 0 {
		return append(found, crash)
	}
	crash.tool, crash.test = goTest, found[i].test
	if len(found[i].places) > 0 && !strings.Contains(crash.message[0].text, "DATA RACE") {
		return append(found, crash) // it had failed before it crashed
	}
	found[i] = crash
	return found
}

func readGoCrash(lines []line) (finding, bool) {
	start := goCrash.index(lines)
	if start < 0 {
		return finding{}, false
	}
	lines = lines[start:]
	message := goStack.before(lines)
	if len(message) == len(lines) {
		return finding{}, false // with no stack, it is some other program's wording
	}
	f := finding{tool: "go", category: raised(message), message: message, places: withoutGoroot(goFrame.places(lines))}
	if i := goHung.index(message); i >= 0 {
		f.tool, f.test = goTest, goHung.groups(message[i].text)[1]
	}
	return f, true
}

var goRoot = lazy(`^(.*/src/)(?:testing/testing|runtime/(?:panic|proc))\.go$`)

// withoutGoroot drops the standard library's frames, wherever it is installed.
func withoutGoroot(frames []Place) []Place {
	for _, frame := range frames {
		if m := goRoot.groups(frame.File); m != nil {
			return slices.DeleteFunc(frames, func(at Place) bool { return strings.HasPrefix(at.File, m[1]) })
		}
	}
	return frames
}
