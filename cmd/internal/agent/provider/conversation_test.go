package provider

import (
	"slices"
	"strings"
	"testing"
)

func TestConversation(t *testing.T) {
	rec := recordings(t, "gemini")["hook-deny"]
	got := Conversation([]byte(rec["stderr"]+rec["stdout"]+"one\ntwo\n"+`{"type":"mess`), false)
	if got[0].Kind != EntryFolded || strings.Count(got[0].Text, "\n") != 3 || !strings.Contains(got[0].Text, "YOLO mode") {
		t.Errorf("the warnings are %q", got[0])
	}
	want := []Entry{
		{EntryOutput, "", "Error executing tool run_shell_command: Tool execution blocked: walle policy"},
		{EntrySession, "", "shell-write, session 85ddee43-b165-4539-829d-dd421b02618d"},
		{EntryCall, "run_shell_command", "touch made.txt"},
		{EntryResult, "", "failed: Tool execution blocked: walle policy"},
		{EntrySaid, "", "Done."},
		{EntryOutput, "", "one\ntwo"},
	}
	if !slices.Equal(got[1:], want) {
		t.Errorf("got %q\nwant %q", got[1:], want)
	}
}
