package hook

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
)

// parameters are a tool's input. A struct would match names in any case, and the CLIs do not.
type parameters map[string]json.RawMessage

func (p parameters) text(name string) (value string) {
	_ = json.Unmarshal(p[name], &value) // what is not text is as good as missing
	return value
}

// take fills in the call's input, from the tool that the CLI named.
func (c *Call) take(tool string, raw json.RawMessage) {
	var in parameters
	_ = json.Unmarshal(raw, &in)
	if tool == "Monitor" && in.text("command") != "" { // Claude Code holds it to the rules for Bash too
		c.Tool = "Bash"
	}
	if dir := in.text("dir_path"); tool == "run_shell_command" && dir != "" {
		if c.Root = c.Dir; filepath.IsAbs(dir) {
			c.Dir = dir
		} else {
			c.Dir = filepath.Join(c.Dir, dir)
		}
	}
	var ok bool
	if c.Input, ok = in.subject(tool, c.Tool); !ok {
		c.Input = string(raw)
	}
}

// subject goes by the tool, so that a spare field cannot stand in for the one that is acted on.
func (p parameters) subject(tool, name string) (text string, known bool) {
	switch {
	case tool == "apply_patch":
		text = strings.Join(shell.PatchedPaths(p.text("command")), "\n")
	case tool == "web_fetch":
		text = urlsIn(p.text("url") + " " + p.text("prompt"))
	case tool == "read_many_files":
		var patterns []string
		_ = json.Unmarshal(p["include"], &patterns)
		text = strings.Join(patterns, "\n")
	case name == "Bash", name == "PowerShell":
		text = p.text("command")
	case name == "WebFetch":
		text = p.text("url")
	case name == "WebSearch":
		text = p.text("query")
	case name == "Glob", name == "Grep":
		text = cmp.Or(p.text("path"), p.text("dir_path"), ".")
	case name == "NotebookEdit":
		text = p.text("notebook_path")
	case name == "Read", name == "Edit", name == "Write":
		text = cmp.Or(p.text("file_path"), p.text("path"))
	default:
		return "", false
	}
	return text, true
}

func urlsIn(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(text), func(word string) bool { return !strings.Contains(word, "://") }), "\n")
}
