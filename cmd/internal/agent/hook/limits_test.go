package hook

import (
	"fmt"
	"strings"
	"testing"
)

func TestACallHasUpTo32MiB(t *testing.T) {
	const start, end = `{"tool_name":"Bash",`, `"tool_input":{"command":"ls"}}`
	padding := strings.Repeat(" ", 32<<20-len(start+end))
	if _, err := Read(strings.NewReader(start + padding + end)); err != nil {
		t.Error(err)
	}
	if _, err := Read(strings.NewReader(start + padding + " " + end)); !strings.Contains(fmt.Sprint(err), "over 32 MiB") {
		t.Errorf("a byte more gives %v", err)
	}
}
