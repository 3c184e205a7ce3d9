package evidence

import (
	"slices"
	"strings"
)

var (
	// diagnostic is the start of a message from go, gcc, ld or tsc.
	diagnostic = lazy(`^(?:vet: )?([^\s:][^:]*\.go):(\d+):\d+: (.*)`+
		`|^([^\s:][^:]*\.(?:[ch](?:c|h|pp|xx)?)):(\d+):(?:\d+:)? ((?:fatal )?error: .*)`+
		`|^([^\s:][^:]*?)[(:](\d+)[,:]\d+(?:\):| -) error (TS\d+: .*)`+
		`|^(?:\S*ld: )?([^\s:]+):(\d+|\(\S+\)):(?:\(\S+\):)? ((?:undefined reference|multiple definition) .*)`,
		".go:", "error", "undefined reference", "multiple definition")
	unindented = lazy(`^\S`)
	excerpt    = lazy(`^ *\d* \||^ *~+$`)

	goTypes = lazy(`^cannot (use|convert|infer|range over|index)|mismatched types|^invalid (operation|argument)|does not (implement|satisfy)|^assignment mismatch` +
		`|^(too many|not enough) (arguments|return values)|^non-boolean|^impossible type|has no field or method|^unknown field|is not a type|used as value|^multiple-value`)
	goBuild = lazy(`^(syntax error|undefined|expected |missing |no required module|package \S+ is not in|import |could not import|invalid |illegal |cannot )` +
		`|and not used|redeclared|no new variables|not terminated|\(typecheck\)$`)
	goPackage   = lazy(`^package \S+$`)
	goCompiling = lazy(`^# [^\[]`)
	cTypes      = lazy(`incompatible|conflicting types|invalid (operands|conversion|type argument)|(cannot|could not) convert|too (few|many) arguments|without a cast|has no member|no match(ing function)? for`)
	tsBuild     = lazy(`^TS(1\d{3}|17\d{3}|2304|2305|2307|2552|2724|5\d{3}):`)
	tsLint      = lazy(`^TS(6133|6192|6196|7027):`)
)

// readCompiler reads the tools that start each message with its place.
func readCompiler(lines []line) []finding {
	var found []finding
	compiling := goCompiling.index(lines) >= 0 && !slices.ContainsFunc(lines, func(l line) bool { return strings.HasPrefix(l.text, "# [") })
	for _, s := range sections(lines, diagnostic, unindented) {
		// Each tool has three groups: the file, the line and the message.
		first := 1 + slices.IndexFunc(s.groups[1:], func(group string) bool { return group != "" })
		said := s.groups[first+2]
		f := finding{
			message: append([]line{s.head}, excerpt.before(s.body)...),
			places:  []Place{place(s.groups[first], s.groups[first+1])},
		}
		switch first / 3 {
		case 0:
			f.tool, f.category = goCategory(said, compiling || strings.HasPrefix(s.head.text, "vet: "))
		case 1:
			f.tool, f.category = "gcc", cCategory(said, s.body)
		case 2:
			f.tool, f.category = "tsc", tsCategory(said)
		default:
			f.tool, f.category = "ld", BuildError
		}
		found = append(found, f)
	}
	return found
}

// readImportCycle reads the one error that go build gives no place for.
func readImportCycle(lines []line) []finding {
	var found []finding
	for _, s := range sections(lines, goPackage, unindented) {
		if len(s.body) > 0 && strings.HasSuffix(s.body[len(s.body)-1].text, "import cycle not allowed") {
			found = append(found, finding{tool: "go build", category: BuildError, message: append([]line{s.head}, s.body...)})
		}
	}
	return found
}

// goCategory tells the compiler from vet, which share a format. Only the
// compiler's messages come under a bare "# package" heading.
func goCategory(said string, compiling bool) (tool string, c Category) {
	switch {
	case goTypes.in(said):
		return "go build", TypeError
	case compiling || goBuild.in(said):
		return "go build", BuildError
	}
	return "go vet", LintViolation
}

func cCategory(said string, source []line) Category {
	switch {
	case strings.HasSuffix(said, "No such file or directory") && len(source) > 0 && strings.Contains(source[0].text, "<"):
		return EnvironmentError // #include <...> names a header of the system
	case cTypes.in(said):
		return TypeError
	case strings.Contains(said, "[-Werror"):
		return LintViolation
	}
	return BuildError
}

func tsCategory(said string) Category {
	switch {
	case tsBuild.in(said):
		return BuildError
	case tsLint.in(said):
		return LintViolation
	}
	return TypeError
}
