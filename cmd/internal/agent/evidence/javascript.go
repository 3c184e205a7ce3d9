package evidence

import (
	"slices"
	"strings"
)

const jest = "jest"

var (
	jestHeading = lazy(`^  ● (.+)`)
	jestEnd     = lazy(`^ ?(FAIL|PASS) |^(Test Suites:|Summary of all| › \d+ snapshot)`)
	jestSource  = lazy(`^ +(>? *\d+ \||at .*[\d)]$)`)
	jestDetails = lazy(`^ +(SyntaxError: |\S+ - error TS\d+)`)
	babelPlace  = lazy(`SyntaxError: (/.+?): .*\((\d+):\d+\)$|^ +(\S+):(\d+):\d+ - error TS`)
	tsCode      = lazy(`error (TS\d+:)`)
	nodeFrame   = lazy(`^ +at (?:.*? \(|async )?([^()]+?):(\d+):\d+\)?(?: \{)?$`)
	nodeSource  = lazy(`^((?:file://)?/\S+\.[cm]?[jt]s):(\d+)$`)
	nodeThrown  = lazy(`^\w*(Error|Exception)\b[^:]*(:|$)`)

	eslintProblem = lazy(`^ +(\d+):\d+ +(error|warning) +(.*)`)
)

func readJest(lines []line) []finding {
	var found []finding
	repeat := slices.IndexFunc(lines, func(l line) bool { return l.text == "Summary of all failing tests" })
	if repeat >= 0 {
		lines = lines[repeat:]
	}
	for _, s := range sections(lines, jestHeading, jestEnd) {
		f := finding{tool: jest, test: s.groups[1], message: s.or(jestSource.before(s.body))}
		f.places = append(babelPlace.places(s.body), nodeFrame.places(s.body)...)
		switch f.test {
		case "Console":
			continue
		case "Test suite failed to run":
			f.test, f.message = "", f.message[max(jestDetails.index(f.message), 0):] // past a page of advice
		}
		f.category = raised(f.message)
		if m := tsCode.groups(f.message[0].text); m != nil {
			f.category = tsCategory(m[1])
		}
		found = append(found, f)
	}
	return found
}

func readNodeTraces(lines []line) []finding {
	var found []finding
	source := nodeSource.places(lines) // all that a syntax error has
	for _, s := range sections(lines, nodeThrown, pythonTrace) {
		frames := nodeFrame.places(s.body)
		if len(frames) == 0 {
			continue
		}
		message := append([]line{s.head}, jestSource.before(s.body)...)
		found = append(found, finding{tool: "node", category: raised(message), message: message, places: append(source, frames...)})
		source = nil
	}
	return found
}

// readESLint reads the default format: a file's name, then its problems.
func readESLint(lines []line) []finding {
	var found []finding
	var file line
	for _, l := range lines {
		if l.text[0] != ' ' {
			file = l
			continue
		}
		m := eslintProblem.groups(l.text)
		if m == nil || !strings.HasPrefix(file.text, "/") {
			continue
		}
		f := finding{tool: "eslint", category: LintViolation, message: []line{file, l}, places: []Place{place(file.text, m[1])}, warning: m[2] == "warning"}
		if strings.HasPrefix(m[3], "Parsing error") {
			f.category = BuildError
		}
		found = append(found, f)
	}
	return found
}
