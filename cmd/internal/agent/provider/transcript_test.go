package provider

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestTranscript(t *testing.T) {
	claude, codex, gemini := recordings(t, "claude"), recordings(t, "codex"), recordings(t, "gemini")
	raw := "a script's line\n" + `{"type":"invoice","timestamp":"now"}` + "\n" + `{"type":"visit","session_id":"7"}` + "\n"
	for _, rec := range []recording{claude["partial-messages"], codex["shell-then-500"], gemini["hook-deny"]} {
		raw += rec["stderr"] + rec["stdout"]
	}
	raw += `{"type":"item.completed","item":{"type":"command_execution","aggregated_output":"1\n2\n3\n4\n5\n","status":"failed"}}` + "\nno line end"

	var got strings.Builder
	w := NewTranscript(&got)
	_, err := io.Copy(w, iotest.OneByteReader(strings.NewReader(raw)))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	const want = `a script's line
{"type":"invoice","timestamp":"now"}
{"type":"visit","session_id":"7"}
== claude-sonnet-5-6, session 4e1ce5a7-8e4e-4677-b8cd-e1fca739b999
Working on it.
> Bash: echo hello
  hello
Done.
== session 01a2acb3-4fe4-7fa2-a8ba-75d76ef39cc2
(5 start-up warnings, shown by --raw)
> Bash: /bin/bash -lc 'echo hello'
  hello
error: We’re currently experiencing high demand, which may cause temporary errors.
(4 start-up warnings, shown by --raw)
Error executing tool run_shell_command: Tool execution blocked: walle policy
== shell-write, session 85ddee43-b165-4539-829d-dd421b02618d
> run_shell_command: touch made.txt
  failed: Tool execution blocked: walle policy
Done.
  failed: 1
  2
  3
  (2 more lines)
no line end
`
	if got.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &got, want)
	}
}
