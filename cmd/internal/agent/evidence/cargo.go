package evidence

import (
	"slices"
	"strings"
)

const cargo = "cargo"

var (
	rustcHeading = lazy(`^error(?:\[(E\d+)\])?: `)
	rustcEnd     = lazy(`^(warning|For more information|Some errors)`)
	rustcPlace   = lazy(`^ *--> (.+?):(\d+):\d+$`)
	rustcLabel   = lazy(`^ *\|[ |_]*\^+ \S`)
	rustcLint    = lazy("= note: .*(`-D |#\\[(deny|forbid)\\()|clippy|the lint level is defined here")
	rustcTypes   = lazy(`^E0(053|061|107|271|277|282|283|308|369|599|600|604|605|606|608|609|610|614|618|631)$`)

	cargoHeading = lazy(`^---- (.+) stdout ----$`)
	cargoEnd     = lazy(`^(failures:|successes:|test result: )`)
	cargoDoctest = lazy(`^(\S+) - .*\(line (\d+)\)$`)
	rustPanic    = lazy(`^thread '(.*)' (?:\(\d+\) )?panicked at (.+?):(\d+):\d+:$`)
	rustTrace    = lazy(`^(stack backtrace:|note: run with |failures:|test \S+ \.\.\. |FAILED$)`)
	rustFrame    = lazy(`^ +at (\S+\.rs):(\d+):\d+$`)
	rustTests    = lazy(`(^|/)tests(/|\.rs$)`)
	rustRuntime  = lazy(`^(called |index out of|attempt to |not (yet )?implemented|internal error|range |slice |byte index|already |explicit panic)`)
)

func readRustc(lines []line) []finding {
	var found []finding
	for _, s := range sections(lines, rustcHeading, rustcEnd) {
		at := rustcPlace.index(s.body)
		if at < 0 {
			continue // cargo's own summary
		}
		f := finding{tool: cargo, category: BuildError, message: []line{s.head, s.body[at]}, places: rustcPlace.places(s.body)}
		if label := rustcLabel.index(s.body); label >= 0 {
			f.message = append(f.message, s.body[label])
		}
		switch code := s.groups[1]; {
		case rustcTypes.in(code):
			f.category = TypeError
		case code == "" && rustcLint.index(s.body) >= 0:
			f.category = LintViolation
		}
		found = append(found, f)
	}
	return found
}

func readCargoTest(lines []line) []finding {
	var found []finding
	for _, s := range sections(lines, cargoHeading, cargoEnd) {
		f := finding{tool: cargo, category: RuntimeError, message: s.or(s.body)}
		if panics := readRustPanics(s.body); len(panics) > 0 {
			f = panics[0]
		} else if strings.Contains(f.text(), "did not panic") {
			f.category = TestAssertion
		}
		f.test = s.groups[1]
		if m := cargoDoctest.groups(f.test); m != nil {
			f.places = slices.Insert(f.places, 0, place(m[1], m[2]))
			if f.category == TestAssertion {
				f.category = LogicError
			}
		}
		found = append(found, f)
	}
	return found
}

func readRustPanics(lines []line) []finding {
	var found []finding
	for _, s := range sections(lines, rustPanic, cargoEnd) {
		said := rustTrace.before(s.body)
		f := finding{tool: cargo, category: RuntimeError, message: append([]line{s.head}, said...)}
		f.places = append([]Place{place(s.groups[2], s.groups[3])}, rustFrame.places(s.body)...)
		// assert! with a message of its own leaves only that message's wording
		// and the file that it is in.
		if text := join(said); !rustRuntime.in(text) && (comparison.in(text) || rustTests.in(s.groups[2])) {
			f.category = TestAssertion
		}
		found = append(found, f)
	}
	return found
}
