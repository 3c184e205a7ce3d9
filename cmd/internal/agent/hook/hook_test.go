package hook

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func recorded(t *testing.T, cli, name string) string {
	archive, err := txtar.ParseFile("../../../../testdata/agents/" + cli + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range archive.Files {
		if f.Name == name+"/hook" {
			return string(f.Data)
		}
	}
	return ""
}

func TestRead(t *testing.T) {
	const dir = "/home/user/project"
	gemini := func(rest string) string { return `{"hook_event_name":"BeforeTool",` + rest + "}" }
	for input, want := range map[string]Call{
		recorded(t, "claude", "hook-pre-allow"): {Tool: "Bash", Input: "touch made.txt", Dir: dir, Dialect: Claude},
		recorded(t, "claude", "hook-pre-edit"):  {Tool: "Write", Input: dir + "/notes.txt", Dir: dir, Dialect: Claude},
		recorded(t, "codex", "hook-pre-allow"):  {Tool: "Bash", Input: "touch made.txt", Dir: dir, Dialect: Codex},
		recorded(t, "codex", "hook-pre-edit"):   {Tool: "Edit", Input: "notes.txt", Dir: dir, Dialect: Codex},
		recorded(t, "gemini", "hook-allow"):     {Tool: "Bash", Input: "touch made.txt", Dir: dir, Dialect: Gemini},

		`{"tool_name":"Monitor","tool_input":{"command":"make"}}`:  {Tool: "Bash", Input: "make", Dialect: Claude},
		`{"tool_name":"Monitor","tool_input":{"ws":{}}}`:           {Tool: "Monitor", Input: `{"ws":{}}`, Dialect: Claude},
		`{"tool_name":"MultiEdit","tool_input":{"file_path":"a"}}`: {Tool: "Edit", Input: "a", Dialect: Claude},

		gemini(`"cwd":"/a","tool_name":"run_shell_command","tool_input":{"command":"make","dir_path":"b"}`):      {Tool: "Bash", Input: "make", Dir: "/a/b", Root: "/a", Dialect: Gemini},
		gemini(`"tool_name":"web_fetch","tool_input":{"prompt":"see https://a.test and http://b.test"}`):         {Tool: "WebFetch", Input: "https://a.test\nhttp://b.test", Dir: "", Dialect: Gemini},
		gemini(`"tool_name":"mcp_db_ask","tool_input":{},"mcp_context":{"server_name":"db","tool_name":"ask"}`):  {Tool: "mcp__db__ask", Input: "{}", Dir: "", Dialect: Gemini},
		gemini(`"tool_name":"run_shell_command","tool_input":{"command":"make","Command":"ls","file_path":"a"}`): {Tool: "Bash", Input: "make", Dir: "", Dialect: Gemini},
	} {
		if got, err := Read(strings.NewReader(input)); err != nil || got.Call != want {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	for _, input := range []string{"", "{", "[]", "{}", `{"hook_event_name":"PreToolUse"}`, `{"hook_event_name":"Stop","tool_name":"Bash"}`} {
		if got, err := Read(strings.NewReader(input)); err == nil {
			t.Errorf("%q gave %+v", input, got)
		}
	}
}

func TestWrite(t *testing.T) {
	const deny = `"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":`
	for _, c := range []struct {
		dialect Dialect
		verdict Verdict
		want    string
	}{
		{Claude, Verdict{Allow: true}, `{}`},
		{Codex, Verdict{Allow: true, Context: "hi"}, `{"hookSpecificOutput":{"hookEventName":"PreToolUse","additionalContext":"hi"}}`},
		{Codex, Verdict{}, `{` + deny + `"walle denied this call"}}`},
		{Codex, Verdict{Allow: true, Stop: true, Reason: "no"}, `{` + deny + `"no"}}`},
		{Claude, Verdict{Stop: true, Reason: "no"}, `{"continue":false,"stopReason":"no",` + deny + `"no"}}`},
		{Gemini, Verdict{Reason: "no", Context: "hi"}, `{"decision":"deny","reason":"no\n\nhi"}`},
	} {
		var got strings.Builder
		if err := Write(&got, Call{Dialect: c.dialect}, c.verdict); err != nil || got.String() != c.want+"\n" {
			t.Errorf("%s %+v: got %s, %v", c.dialect, c.verdict, &got, err)
		}
	}
}

func TestPatternsStayAtTheRoot(t *testing.T) {
	root := t.TempDir()
	for dir, want := range map[string]bool{root: true, root + "/src": false} {
		if got := Allowed([]string{"Edit(docs/**)"}, Call{Tool: "Write", Input: "docs/x", Dir: dir, Root: root}); got != want {
			t.Errorf("docs/x from %s: allowed is %v", dir, got)
		}
	}
}
