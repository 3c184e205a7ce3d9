package evidence

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Narrow gives a POSIX shell command that runs only one test, if verify is one
// plain call of a runner that it knows. Runners succeed when they select or skip
// everything, so the command also fails unless the test passed.
func Narrow(verify, test string) (command string, ok bool) {
	c, ok := parseCall(verify)
	if !ok || test == "" || utf8.RuneCountInString(test) >= maxText {
		return "", false
	}
	for _, pick := range []func(string) (selection, bool){c.selectGo, c.selectPytest, c.selectJest, c.selectCargo} {
		if s, ok := pick(test); ok {
			return s.command(c.assigns)
		}
	}
	return "", false
}

// A call is a simple command with nothing to expand but file names.
type call struct {
	assigns []string // as typed
	typed   []string
	args    []string // typed, without the quotes
}

func parseCall(verify string) (c call, ok bool) {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(verify), "")
	if err != nil || len(file.Stmts) != 1 || !plain(file.Stmts[0]) {
		return c, false
	}
	expr := file.Stmts[0].Cmd.(*syntax.CallExpr)
	typed := func(n syntax.Node) string { return verify[n.Pos().Offset():n.End().Offset()] }
	for _, assign := range expr.Assigns {
		c.assigns = append(c.assigns, typed(assign))
	}
	for _, word := range expr.Args {
		arg, err := expand.Literal(&expand.Config{}, word)
		if err != nil {
			return c, false
		}
		c.typed, c.args = append(c.typed, typed(word)), append(c.args, arg)
	}
	return c, len(c.args) > 0
}

func plain(stmt *syntax.Stmt) bool {
	ok := stmt.Cmd != nil && !stmt.Negated && !stmt.Background
	syntax.Walk(stmt, func(n syntax.Node) bool {
		switch n := n.(type) {
		case nil, *syntax.Stmt, *syntax.CallExpr, *syntax.Assign, *syntax.Word, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Lit:
			ok = ok && !strings.HasPrefix(n.Value, "~") // expanding it would look up a user
		default:
			ok = false
		}
		return ok
	})
	return ok
}

// runs gives the number of words that name the program, if it is one of those
// given, and otherwise 0.
func (c call) runs(programs ...string) int {
	for _, program := range programs {
		name := strings.Fields(program)
		if len(c.args) >= len(name) && strings.TrimRight(path.Base(c.args[0]), "0123456789.") == name[0] && slices.Equal(c.args[1:len(name)], name[1:]) {
			return len(name)
		}
	}
	return 0
}

func (c call) has(flags *pattern) bool { return slices.ContainsFunc(c.args, flags.in) }

// A selection is a call that runs one test.
type selection struct {
	typed []string
	added []string
	proof []string // what the output holds, in order, if the test passed
}

func (s selection) command(assigns []string) (string, bool) {
	quoted := slices.Concat(s.added, s.proof)
	for i, word := range quoted {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangPOSIX); err != nil {
			return "", false
		}
	}
	run := strings.Join(slices.Concat(assigns, s.typed, quoted[:len(s.added)]), " ")
	return fmt.Sprintf(`out=$(%s 2>&1); code=$?; printf '%%s\n' "$out"; [ $code = 0 ] || exit $code; `+
		`case $out in *%s*) ;; *) echo 'the selected test did not run'; exit 1;; esac`, run, strings.Join(quoted[len(s.added):], "*")), true
}

// These flags select tests already, or judge the run as a whole.
var (
	goSelects     = lazy(`^--?(test\.)?(run|args|bench|fuzz|list|c|)(=|$)`)
	pytestSelects = lazy(`^--(cov|pyargs|lf|last-failed|no-summary)`)
	jestSelects   = lazy(`^(-t|--(testNamePattern|test-name-pattern|reporters|json|coverage|collectCoverage|watch)|--$)`)
	cargoSelects  = lazy(`^--(doc|no-run|)$`)

	pytestSwitch = lazy(`^(-[qvxsl]+|-r\w+|--[\w-]+=.*|--(quiet|verbose|exitfirst|strict-markers|strict-config|disable-warnings|no-header|showlocals|doctest-modules))$`)
	pytestOption = lazy(`^(-[kmpcoWn]|--(tb|maxfail|color|rootdir|junit-?xml|ignore|deselect|durations|timeout))$`)
)

// selectGo runs a subtest's whole parent, as subtests may share state.
func (c call) selectGo(test string) (selection, bool) {
	test, _, _ = strings.Cut(test, "/")
	return selection{c.typed, []string{"-v", "-run", "^" + regexp.QuoteMeta(test) + "$"}, []string{"--- PASS: " + test + " ("}},
		c.runs("go test") > 0 && !c.has(goSelects)
}

// selectPytest puts the test in place of the paths. After a flag that it does
// not know, it cannot tell a path from the flag's value.
func (c call) selectPytest(test string) (selection, bool) {
	n := c.runs("pytest", "pytest-", "py.test", "python -m pytest", "uv run pytest", "poetry run pytest")
	s := selection{slices.Clone(c.typed[:n]), []string{"-rfEp", test}, []string{"PASSED"}}
	for i := n; i < len(c.args); i++ {
		switch arg := c.args[i]; {
		case pytestSwitch.in(arg):
			s.typed = append(s.typed, c.typed[i])
		case pytestOption.in(arg) && i+1 < len(c.args):
			s.typed = append(s.typed, c.typed[i:i+2]...)
			i++
		case strings.HasPrefix(arg, "-"):
			return s, false
		}
	}
	return s, n > 0 && !c.has(pytestSelects) && strings.Contains(test, "::") && test[0] != '-' && test[0] != '@'
}

func (c call) selectJest(test string) (selection, bool) {
	name := regexp.QuoteMeta(strings.ReplaceAll(test, " › ", " "))
	return selection{c.typed, []string{"--coverage=false", "--testNamePattern=^" + name + "$"}, []string{"Tests:", " passed"}},
		c.runs("jest", "npx jest") > 0 && !c.has(jestSelects)
}

// selectCargo refuses a doctest, whose name has spaces and a line that moves.
func (c call) selectCargo(test string) (selection, bool) {
	return selection{c.typed, []string{"--", "--exact", test}, []string{". 1 passed;"}},
		c.runs("cargo test") > 0 && !c.has(cargoSelects) && !strings.ContainsAny(test, " -")
}
