package hook

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
)

// ToolName returns Claude Code's name for a tool of any of the CLIs.
func ToolName(name string) string {
	switch name {
	case "run_shell_command":
		return "Bash"
	case "read_file", "read_many_files", "view_image":
		return "Read"
	case "apply_patch", "replace", "MultiEdit":
		return "Edit"
	case "write_file":
		return "Write"
	case "glob", "list_directory":
		return "Glob"
	case "grep_search":
		return "Grep"
	case "web_fetch":
		return "WebFetch"
	case "google_web_search":
		return "WebSearch"
	case "Agent", "invoke_agent", "spawn_agent":
		return "Task"
	case "activate_skill":
		return "Skill"
	case "write_todos", "update_plan", "update_topic":
		return "TodoWrite"
	}
	return name
}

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
