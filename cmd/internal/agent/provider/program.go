package provider

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/spec"
)

// programOf returns the argv that starts the Provider, ready for more arguments,
// or says what is not installed.
func programOf(p spec.Provider, env environ.Env) ([]string, error) {
	c, isCLI := cliOf(p.Type)
	argv := slices.Clone(p.Command.Argv)
	if len(argv) == 0 { // only a `command` can be a script
		return []string{"/bin/sh", "-c", anchorScript(strings.TrimSpace(p.Command.Script), p.Dir), p.Name}, nil
	}
	for i := range min(2, len(argv)) {
		argv[i] = anchor(argv[i], i, p.Dir)
	}
	path, err := proc.LookPath(argv[0], p.Dir, env)
	switch {
	case err != nil && isCLI:
		cause, _, _ := strings.Cut(err.Error(), "; install it")
		return nil, fmt.Errorf("%s; install it with `npm install -g %s`, or give its full path as a Provider's command", cause, c.npm)
	case err != nil:
		return nil, err
	}
	argv[0] = path
	return argv, nil
}

// anchor makes the word at a command's index absolute if it names a file beside
// the recipe. A recipe's paths start at its folder, but an agent runs in its workspace.
func anchor(word string, index int, dir string) string {
	if dir == "" || filepath.IsAbs(word) || index == 0 && !strings.Contains(word, "/") {
		return word
	}
	path := filepath.Join(dir, word)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return word
	}
	return path
}

// anchorScript anchors a script's program, and the file that it may interpret.
func anchorScript(script, dir string) string {
	parts := strings.SplitN(script, " ", 3)
	for i := range min(2, len(parts)) {
		if path := anchor(parts[i], i, dir); path != parts[i] {
			parts[i] = shellWord(path)
		}
	}
	return strings.Join(parts, " ")
}

// shellWord also parts a $ from what follows, as Gemini CLI expands variables in
// its settings whatever the quotes.
func shellWord(s string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "$", "$''").Replace(s) + "'"
}

// hookScript runs argv so that its failure blocks the tool call. The CLIs carry
// on after any exit code but 2, and some after a 2 that gives no reason.
func hookScript(argv []string) string {
	var quoted []string
	for _, arg := range argv {
		quoted = append(quoted, shellWord(arg))
	}
	return strings.Join(quoted, " ") + " || { " + blockScript("the tool hook failed, so this call was not run") + "; }"
}

func blockScript(reason string) string {
	return "echo " + shellWord("walle: "+reason) + " >&2; exit 2"
}
