package crontab

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// comparisons exit 1 for false, and more for a mistake. The other questions have no such rule.
	comparisons = "test [ [["
	questions   = "which type hash pgrep pidof mountpoint on_ac_power ping"
	preludes    = "cd . source export umask sleep"
)

// script returns an entry's command, with a closing `test && work` turned into an
// `if`. That does the same, but a test that is false is no failure, as it was none to
// cron. `when` would not do: it keeps the slot owed, and so runs the work at another hour.
func (e entry) script() string {
	name, set := e.vars.get("SHELL")
	file, err := parseShell(e.command)
	if err != nil || strings.HasSuffix(e.command, `\`) || set && !among(path.Base(name), "sh ash bash dash ksh zsh") {
		return e.command
	}
	chain := lastLinks(file.Stmts)
	first := slices.IndexFunc(chain, func(s *syntax.Stmt) bool { return !among(called(s), preludes) })
	if first < 0 {
		return e.command
	}
	n := slices.IndexFunc(chain[first:], func(s *syntax.Stmt) bool { return !isTest(s) })
	if n <= 0 {
		return e.command
	}
	tests, end := chain[first:first+n], "; else [ $? = 1 ]; fi"
	if slices.ContainsFunc(tests, func(s *syntax.Stmt) bool { return !among(called(s), comparisons) }) {
		end = "; fi"
	}
	text := e.command
	from, to := tests[0].Pos().Offset(), tests[n-1].End().Offset()
	work, rest := chain[first+n].Pos().Offset(), chain[len(chain)-1].End().Offset()
	return text[:from] + "if " + text[from:to] + "; then " + text[work:rest] + end + text[rest:]
}

func parseShell(command string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(command), "")
}

// lastLinks returns the parts of the `a && b && c` that gives a list its exit code.
func lastLinks(list []*syntax.Stmt) []*syntax.Stmt {
	if len(list) == 0 {
		return nil
	}
	s := list[len(list)-1]
	if s.Background || s.Negated {
		return nil
	}
	switch c := s.Cmd.(type) {
	case *syntax.Subshell:
		return lastLinks(c.Stmts)
	case *syntax.Block:
		return lastLinks(c.Stmts)
	}
	var chain []*syntax.Stmt
	for {
		and, ok := s.Cmd.(*syntax.BinaryCmd)
		if !ok || and.Op != syntax.AndStmt {
			return slices.Insert(chain, 0, s)
		}
		chain, s = slices.Insert(chain, 0, and.Y), and.X
	}
}

// isTest reports whether a statement only asks a question.
func isTest(s *syntax.Stmt) bool {
	switch c := s.Cmd.(type) {
	case *syntax.ArithmCmd:
		return true
	case *syntax.BinaryCmd:
		return isTest(c.Y) && (c.Op == syntax.Pipe || isTest(c.X))
	case *syntax.CallExpr:
		if len(c.Args) > 1 {
			name, flag := called(s), c.Args[1].Lit()
			if name == "command" && flag == "-v" || name == "grep" && strings.HasPrefix(flag, "-") && strings.Contains(flag, "q") {
				return true
			}
		}
	}
	return s.Negated || among(called(s), comparisons+" "+questions)
}

// called returns the name of a simple command, or "".
func called(s *syntax.Stmt) string {
	switch c := s.Cmd.(type) {
	case *syntax.TestClause:
		return "[["
	case *syntax.DeclClause:
		return c.Variant.Value
	case *syntax.CallExpr:
		if len(c.Args) > 0 {
			return strings.TrimPrefix(strings.TrimPrefix(c.Args[0].Lit(), "/usr"), "/bin/")
		}
	}
	return ""
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
