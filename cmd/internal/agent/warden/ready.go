package warden

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/spec"
)

// VerifierProblem says what would keep the verifier's command from starting, if that
// can be told without running it.
func (w *Warden) VerifierProblem() string {
	name := firstProgram(w.policy.Verifier.Command)
	if name == "" {
		return ""
	}
	if _, err := proc.LookPath(name, filepath.Dir(w.policy.File), os.Environ()); err != nil {
		return err.Error()
	}
	return ""
}

// firstProgram returns the program that a command opens with, if that is plain to see.
func firstProgram(c spec.Command) string {
	if len(c.Argv) > 0 {
		return c.Argv[0]
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(c.Script), "")
	if err != nil || len(script.Stmts) == 0 {
		return ""
	}
	call, ok := script.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 {
		return ""
	}
	builtins := strings.Fields(". : [ alias cd command echo eval exec exit false getopts hash printf read set shift source test trap true type ulimit umask unset wait")
	name := call.Args[0].Lit()
	if strings.ContainsAny(name, `~\*?`) || slices.Contains(builtins, name) {
		return ""
	}
	return name
}
