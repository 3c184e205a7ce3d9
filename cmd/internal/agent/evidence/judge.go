package evidence

import (
	"cmp"
	"strings"
)

var (
	// comparison is the wording of a check on a value. Whatever such a message
	// quotes is data, unless all that it wanted was no error.
	comparison   = lazy(`(?i)\b(want|wanted|expect|expected|assert\w*|should|contains?|mentions?)\b`)
	wantsNoError = lazy(`(?i)\b(want|wanted|expected)(:| to be)? +(<?nil\b|no err|success)|unexpected error|should be set`)

	missingProgram = lazy(`command not found|^\S+: (line )?\d+: .*: (not found|Permission denied)$|^(\S*sh|make(\[\d+\])?): .*: Permission denied$` +
		`|^(make(\[\d+\])?|(/usr/bin/)?env): [^\s*]+: No such file or directory|executable file not found|fork/exec .*: (permission denied|no such file)` +
		`|spawn(Sync)? \S+ (ENOENT|EACCES)|^\S*python[\d.]*: No module named|^error: no such command|linker .* not found|is not installed for the toolchain`)
	missingResource = lazy(`(?i:connection ?refused|no space left on device|disk quota exceeded|read-only file system|no such host|could not resolve host` +
		`|failure in name resolution|name or service not known|network is unreachable|(cannot|could not|couldn't|failed to) connect to` +
		`|module lookup disabled|requires go >=|no matching package named|failed to download|cannot find -l|error while loading shared libraries` +
		`|(missing|unset|required) env(ironment)? var|env(ironment)? var(iable)?\b.{0,60}\b(not set|unset|not defined|not found|missing|required|must be set))` +
		`|\bE(CONNREFUSED|NOSPC|NOTFOUND|AI_AGAIN)\b|\bNotPresent\b|KeyError: '[A-Z][A-Z0-9]*_[A-Z0-9_]+'` +
		`|\b[A-Z][A-Z0-9_]{2,}:? (is not set|not set|is unset|(must|should) be set|unbound variable|parameter (null or )?not set)`)

	missingModule = lazy(`No module named '([^'.]*)|Cannot find (?:module|package) '([^']+)'`)
	schema        = lazy(`(?i)no such (table|column)|has no column named|(relation|column) \S+ (of relation \S+ )?does not exist|unknown column|table \S+ doesn't exist`)
	golden        = lazy(`(?i)golden|to(Match|ThrowErrorMatching)\w*Snapshot`)

	unparsable = lazy(`(?m)^\W*(E +)?(SyntaxError|IndentationError|TabError|ImportError)\b|Jest encountered an unexpected token|(?i:syntax error)`)
	wrongType  = lazy(`\bTypeError\b|interface conversion|ClassCastException|(?i:incompatible (\w+ )*type)`)
	nilValue   = lazy(`(?i)cannot (read|set|destructure) propert|NoneType|\b(undefined|null) is not|interface \{\} is nil`)
	asserted   = lazy(`^\W*(E +)?(assert |Failed: |[\w.]*(Assertion|ComparisonFailure)\w*|(Error: )?expect[(.]|assertion\b|assert[.(])`)
	thrown     = lazy(`^\W*(E +)?[\w.]*(Error|Exception)\b|^panic: `)
)

// judge looks in a finding's words for a cause that its format does not show.
func judge(f finding, p *project) Category {
	text := f.text()
	quoting := (f.category == TestAssertion || f.category == "") && quotes(text)
	switch {
	case f.category == LintViolation || f.category == LogicError || f.category == TypeError:
		return f.category
	case !quoting && (missingProgram.index(f.said()) >= 0 || missingResource.in(text)):
		return EnvironmentError
	case !quoting && missingModule.in(text):
		return unresolved(f, p)
	case !quoting && schema.in(text):
		return IntegrationError
	case f.category == TestAssertion && golden.in(text):
		return LogicError
	}
	return cmp.Or(f.category, RuntimeError)
}

// unresolved tells a fault in the project's own imports from a dependency that
// is not installed.
func unresolved(f finding, p *project) Category {
	m := missingModule.groups(f.text())
	folder, _, nested := strings.Cut(m[2], "/")
	if m[2] == "" && p.owns(m[1], f) || ownPath.in(m[2]) || nested && p.owns(folder, f) {
		return BuildError
	}
	return EnvironmentError
}

func quotes(text string) bool { return comparison.in(text) && !wantsNoError.in(text) }

// ownPath matches a JavaScript import that cannot name a package.
var ownPath = lazy(`^([./#~]|@/)`)

// raised gives the category of an exception, from its type and message.
func raised(message []line) Category {
	text := join(message[:min(len(message), maxMessage)])
	switch {
	case asserted.in(text):
		return TestAssertion
	case unparsable.in(text):
		return BuildError
	case wrongType.in(text) && !nilValue.in(text):
		return TypeError
	}
	return RuntimeError
}
