package evidence

import (
	"path"
	"slices"
	"strings"
)

var (
	mention = lazy(`([\w./@+-]*\w)(?::|: line |: | line )(\d+)\b`)
	// source keeps a host and port, or a time of day, from passing for a place.
	source   = lazy(`\.(go|py|[cm]?[jt]sx?|rs|[ch](c|pp)?|(ba|z)?sh|bats|rb|php|java|kt|swift|cs|lua|exs?|sql|ya?ml|json|toml|md|txt|s?css|html|tf)$`)
	failing  = lazy(`(?i)\b(fail(s|ed|ure)?|error|not ok|expected|want|assert\w*)\b`)
	harmless = lazy(`(?i)\b(warning|note|info|debug)\b[:\]]|Warning:|^ *(ok|pass(ed)?)\b|^make(\[\d+\])?: \*\*\*|^ *(-->|:::) |^ *(In file included )?from `)
	compared = lazy(`(?i)\b(expected|want(ed)?)\b.*\b(got|actual|received|found|but)\b|\b(got|actual)\b.*\b(expected|want(ed)?)\b|\bassert|, want |\bFAIL\b`)
	lintCode = lazy(`:\d+: ([A-Z]{1,4}\d{3,4}|[CW]:) |\[SC\d+\]|\blint\b`)
	tap      = lazy(`^ *not ok \d+ (?:- )?([^#]+)$`)
	hunk     = lazy(`^@@ -(\d+)`)
	diffLine = lazy(`^[^-+ @\\]|^--- `)
)

// readTraces reads a program that died outside a test runner.
func readTraces(lines []line) []finding {
	return slices.Concat(readPythonTraces(lines), readNodeTraces(lines), readRustPanics(lines))
}

// readDiff reads the first unified diff, as a check against a golden file
// prints. The place is where the first hunk starts.
func readDiff(lines []line) []finding {
	i := hunk.index(lines)
	if i < 2 || !strings.HasPrefix(lines[i-2].text, "--- ") || !strings.HasPrefix(lines[i-1].text, "+++ ") {
		return nil
	}
	f := finding{tool: "diff", category: LogicError, message: lines[i-2 : i+1+len(diffLine.before(lines[i+1:]))]}
	for _, header := range lines[i-2 : i] {
		if file := strings.Fields(header.text)[1]; file != "-" && !path.IsAbs(file) {
			f.places = append(f.places, place(file, hunk.groups(lines[i].text)[1]))
		}
	}
	return []finding{f}
}

// readLocated reads lines that start with a place, or that name a place or a
// test and speak of failure.
func readLocated(lines []line, p *project) []finding {
	var found []finding
	for i, l := range lines {
		f := finding{message: lines[i : i+1]}
		if m := tap.groups(l.text); m != nil {
			f.test, f.category = m[1], TestAssertion
			found = append(found, f)
			continue
		}
		at, ok := mentioned(l.text, p)
		if !ok || harmless.in(l.text) || !strings.HasPrefix(strings.TrimSpace(l.text), at.File) && !failing.in(l.text) {
			continue
		}
		f.places = []Place{at}
		if f.category = raised(f.message); f.category == RuntimeError && lintCode.in(l.text) {
			f.category = LintViolation
		} else if f.category == RuntimeError && compared.in(l.text) {
			f.category = TestAssertion
		}
		found = append(found, f)
	}
	return found
}

// mentioned finds the first place in text.
func mentioned(text string, p *project) (Place, bool) {
	if !strings.ContainsAny(text, "0123456789") {
		return Place{}, false
	}
	for _, m := range mention.re().FindAllStringSubmatch(text, 5) {
		if source.in(m[1]) || p.files[p.relative(m[1])] {
			return place(m[1], m[2]), true
		}
	}
	return Place{}, false
}

func readMissingProgram(lines []line) []finding { return readLack(lines, missingProgram) }

func readEnvironment(lines []line) []finding { return readLack(lines, missingResource) }

// readLack skips the middle of a long log. Its patterns are slow, and a lack that
// the check went on from for so long is not what ended it.
func readLack(lines []line, lack *pattern) []finding {
	if len(lines) > 2*lackLines {
		lines = slices.Concat(lines[:lackLines], lines[len(lines)-lackLines:])
	}
	for i, l := range lines {
		if lack.in(l.text) && !quotes(l.text) {
			return []finding{{category: EnvironmentError, message: lines[i : i+1]}}
		}
	}
	return nil
}
