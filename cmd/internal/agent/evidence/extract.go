package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/model/words"
)

// A Failure is stored and put in prompts, so every part of it is bounded.
const (
	maxError      = 2000 // characters
	maxText       = 500  // characters of a test's name, an assertion or a line
	maxPlaces     = 20
	maxAssertions = 10
	maxLines      = 30
	maxMessage    = 15 // lines of one finding, so that one cannot crowd out the rest
)

// lackLines is how far from each end of a log a bare complaint about the machine is looked for.
const lackLines = 1000

// A finding is one thing that a tool complained of.
type finding struct {
	tool     string
	test     string
	category Category // as far as the format tells; empty for text that no reader knew
	message  []line   // never empty
	places   []Place  // as printed, the nearest to the fault first
	warning  bool
}

// Extract reads a failed check. The first error gives the category. concrete is
// false if there is no test or place to start from, unless the fault is the
// environment's, or one that has no line: a link error or an import cycle.
func Extract(c Check) (f Failure, concrete bool) {
	p := newProject(c)
	lines := split(c.Output)
	found := find(c, lines, p)
	if len(found) == 0 {
		found = []finding{{message: lastWords(lines, c.ExitCode)}}
	}
	f = summarize(found, p)
	f.dir, f.temp = c.Dir, c.Temp
	if cannotRun(c.ExitCode) {
		f.Category = EnvironmentError
	}
	return f, f.Category == EnvironmentError || f.Category == BuildError || len(f.Tests)+len(f.Places) > 0
}

// cannotRun reports whether a shell failed to find or to start a program.
func cannotRun(exit int) bool { return exit == 126 || exit == 127 }

// find tries the readers from the surest to the loosest.
func find(c Check, lines []line, p *project) []finding {
	if cannotRun(c.ExitCode) {
		return readMissingProgram(lines)
	}
	printed := slices.Concat(readGoTest(lines, p), readPytest(lines), readJest(lines),
		readCargoTest(lines), readRustc(lines), readESLint(lines), readCompiler(lines), readImportCycle(lines))
	slices.SortStableFunc(printed, func(a, b finding) int { return cmp.Compare(a.message[0].number, b.message[0].number) })
	errs := slices.DeleteFunc(slices.Clone(printed), func(f finding) bool { return f.warning })
	if slices.ContainsFunc(errs, func(f finding) bool { return len(f.places) > 0 }) {
		return errs
	}
	for _, read := range []func() []finding{
		func() []finding { return readJUnit(string(c.JUnit), p) },
		func() []finding { return readJUnit(c.Output, p) },
		func() []finding { return errs },
		func() []finding { return readTraces(lines) },
		func() []finding { return readMissingProgram(lines) },
		func() []finding { return readDiff(lines) },
		func() []finding { return readLocated(lines, p) },
		func() []finding { return readEnvironment(lines) },
	} {
		if found := read(); len(found) > 0 {
			return found
		}
	}
	// Warnings explain a failure only where the tool says that they caused it.
	if strings.Contains(c.Output, "too many warnings") {
		return printed
	}
	return nil
}

func summarize(found []finding, p *project) Failure {
	f := Failure{
		Tool: found[0].tool, Error: words.Cut(found[0].text(), maxError), Places: p.places(found),
		Category: judge(found[0], p), Tests: []string{}, Assertions: []string{}, Lines: []string{},
	}
	for _, one := range found {
		f.Tests = add(f.Tests, one.test, MaxTests)
		if one.category == TestAssertion && len(f.Assertions) < maxAssertions {
			f.Assertions = add(f.Assertions, strings.Join(strings.Fields(one.text()), " "), maxAssertions)
		}
		for _, l := range one.said() {
			f.Lines = add(f.Lines, fmt.Sprintf("%d:%s", l.number, strings.TrimSpace(l.text)), maxLines)
		}
	}
	return f
}

func add(list []string, text string, limit int) []string {
	if text = words.Cut(text, maxText); text == "" || len(list) == limit || slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

func (f finding) said() []line { return f.message[:min(len(f.message), maxMessage)] }

func (f finding) text() string { return strings.TrimSpace(join(f.said())) }

func lastWords(lines []line, exit int) []line {
	if len(lines) == 0 {
		return []line{{text: fmt.Sprintf("exit status %d, with no output", exit)}}
	}
	return lines[max(len(lines)-5, 0):]
}

// MaxTests is how many failing tests a Failure names.
const MaxTests = 50
