package evidence

import (
	"slices"
	"strings"
)

const pytest = "pytest"

var (
	pytestHeading = lazy(`^_+ (\S*[^_ ].*?) _+$`)
	pytestEnd     = lazy(`^(=+ .* =+|-+ Captured .* -+)$`)
	pytestSummary = lazy(`^(?:FAILED|ERROR) ([^\s:]+\.\w+::[^\s\[]+(?:\[.*?\])?)(?: - (.*))?$`)
	pytestSaid    = lazy(`^E( |$)`)
	pytestTitle   = lazy(`^(ERROR at \w+ of |\[doctest\] )`)
	pythonFrame   = lazy(`^([^\s:>][^:]*\.py):(\d+)(?::|$)|^E? +File "(.+)", line (\d+)|^file (\S+\.py), line (\d+)`)
	pythonTrace   = lazy(`^Traceback \(most recent call last\):|^ +File ".+", line \d+$`)
	doctestSaid   = lazy(`^Expected( nothing|:)$`)
)

// readPytest reads the report on each failure, and takes the test's full name
// from the summary at the end.
func readPytest(lines []line) []finding {
	var brief, found []finding
	named := map[string][]string{} // full names, by the name in a heading
	for _, l := range lines {
		if m := pytestSummary.groups(l.text); m != nil {
			_, title, _ := strings.Cut(m[1], "::")
			title = strings.ReplaceAll(title, "::", ".")
			named[title] = append(named[title], m[1])
			brief = append(brief, finding{tool: pytest, test: m[1], category: raised([]line{{text: m[2]}}), message: []line{l}})
		}
	}
	for _, s := range sections(lines, pytestHeading, pytestEnd) {
		f, ok := readPytestReport(s.body)
		if !ok {
			continue
		}
		f.test = strings.ReplaceAll(pytestTitle.re().ReplaceAllString(s.groups[1], ""), "::", ".")
		if full := named[f.test]; len(full) > 0 {
			named[f.test], f.test = full[1:], full[0]
		} else if strings.HasPrefix(f.test, "ERROR collecting ") {
			f.test = ""
		}
		found = append(found, f)
	}
	if len(found) == 0 {
		return brief
	}
	return found
}

func readPytestReport(body []line) (finding, bool) {
	f := finding{tool: pytest, places: pythonFrame.places(body)}
	slices.Reverse(f.places)
	// Of a chain of exceptions, the last is the one that failed the test.
	for i, l := range body {
		if pytestSaid.in(l.text) {
			if i > 0 && !pytestSaid.in(body[i-1].text) {
				f.message = nil
			}
			f.message = append(f.message, l)
		}
	}
	if len(f.message) > 0 {
		f.category = raised(f.message)
		return f, true
	}
	if i := doctestSaid.index(body); i >= 0 {
		f.category, f.message = LogicError, body[i:]
		return f, true
	}
	if native := readPythonTraces(body); len(native) > 0 {
		f.category, f.message = native[0].category, native[0].message
		return f, true
	}
	return f, false
}

var unittestHeading = lazy(`^(?:FAIL|ERROR): (\w+) \(`)

func readPythonTraces(lines []line) []finding {
	var found []finding
	for {
		start := pythonTrace.index(lines)
		if start < 0 {
			return found
		}
		end := start + 1 + len(unindented.before(lines[start+1:]))
		if end == len(lines) {
			return found
		}
		message := lines[end : end+1]
		f := finding{tool: "python", category: raised(message), message: message, places: pythonFrame.places(lines[start:end])}
		slices.Reverse(f.places)
		if i := unittestHeading.index(lines[:start]); i >= 0 {
			f.test = unittestHeading.groups(lines[i].text)[1]
		}
		found, lines = append(found, f), lines[end+1:]
	}
}
