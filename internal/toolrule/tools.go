package toolrule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/walle/walle/internal/name"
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

// Mistyped says what was probably meant by a tool's name that no CLI has. It lets most
// unknown names pass, since the CLIs gain tools all the time.
func Mistyped(tool string) (hint string) {
	known := strings.Fields("Bash Read Edit Write Glob Grep WebFetch WebSearch NotebookEdit Task Agent Skill")
	if slices.Contains(known, tool) || tool == "glob" || tool == "replace" || strings.ContainsAny(tool, "_*") {
		return ""
	}
	near := name.Nearest(tool, known)
	switch {
	case strings.EqualFold(tool, "Shell"):
		return `did you mean "Bash"?`
	case near != "" && len(tool) <= len(near)+1: // a longer one is a tool of its own, such as TaskStop
		return fmt.Sprintf("did you mean %q?", near)
	case tool == strings.ToLower(tool):
		return fmt.Sprintf("for a command, write Bash(%s *)", tool)
	}
	return ""
}
