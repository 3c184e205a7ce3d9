package toolrule

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]Rule{
		"Read": {"Read", ""}, "Bash(*)": {"Bash", ""}, "Bash(go:*)": {"Bash", "go *"}, "Bash(a:* b)": {"Bash", "a:* b"},
		"Bash(echo (a))": {"Bash", "echo (a)"}, "WebFetch(domain:*)": {"WebFetch", "domain:*"}, "mcp__db__*": {"mcp__db__*", ""}, "*": {"*", ""},
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "(ls)", "git status", "Bash(", "Bash()", "Bash( )", "Bash(a) b", "Bash(a), Bash(b)", "Read, Edit"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}
