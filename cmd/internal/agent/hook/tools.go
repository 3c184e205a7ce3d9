package hook

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// ToolName returns Claude Code's name for a tool of any of the CLIs.
func ToolName(name string) string {
	switch name {
	case "run_shell_command":
		return "Bash"
	case "read_file", "read_many_files", "view_image":
		return "Read"
	case "apply_patch", "replace":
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

// inputOf goes by the tool, so that a spare field cannot stand in for the one that is acted on.
func inputOf(tool string, raw json.RawMessage) string {
	var in map[string]json.RawMessage // a struct would match names in any case, and the CLIs do not
	_ = json.Unmarshal(raw, &in)
	field := func(name string) (value string) {
		_ = json.Unmarshal(in[name], &value)
		return value
	}
	switch name := ToolName(tool); {
	case tool == "apply_patch":
		return patchedPaths(field("command"))
	case tool == "web_fetch":
		return urlsIn(field("url") + " " + field("prompt"))
	case tool == "read_many_files":
		var patterns []string
		_ = json.Unmarshal(in["include"], &patterns)
		return strings.Join(patterns, "\n")
	case name == "Bash":
		return field("command")
	case name == "WebFetch":
		return field("url")
	case name == "WebSearch":
		return field("query")
	case name == "Glob", name == "Grep":
		return cmp.Or(field("path"), field("dir_path"), ".")
	case name == "NotebookEdit":
		return field("notebook_path")
	case name == "Read", name == "Edit", name == "Write":
		return cmp.Or(field("file_path"), field("path"))
	}
	return string(raw)
}

func patchedPaths(patch string) string {
	var paths []string
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			if path, ok := strings.CutPrefix(strings.TrimSpace(line), header); ok {
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return strings.Join(paths, "\n")
}

func urlsIn(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(text), func(word string) bool { return !strings.Contains(word, "://") }), "\n")
}
