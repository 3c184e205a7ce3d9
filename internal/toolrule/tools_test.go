package toolrule

import (
	"strings"
	"testing"
)

func TestMistyped(t *testing.T) {
	for tool, want := range map[string]string{
		"bash": `"Bash"`, "Shell": `"Bash"`, "Raed": `"Read"`, "Webfetch": `"WebFetch"`, "terraform": "Bash(terraform *)",
	} {
		if got := Mistyped(tool); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %s", tool, got, want)
		}
	}
	for tool := range strings.FieldsSeq("Bash TaskStop MultiEdit TodoWrite ToolSearch Monitor LSP LS REPL Web* glob save_memory mcp__db__ask") {
		if got := Mistyped(tool); got != "" {
			t.Errorf("%s: got %q", tool, got)
		}
	}
}
