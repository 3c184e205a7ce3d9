package warden

import (
	"testing"

	"github.com/walle/walle/spec"
)

func TestFirstProgram(t *testing.T) {
	for script, want := range map[string]string{
		"./veto.sh --strict": "./veto.sh", "jq -e .ok; exit": "jq", "": "",
		"cd sub && ./veto.sh": "", "exec veto": "", "PATH=/opt veto": "", "$VETO": "", "~/veto": "", "export A=1; veto": "",
	} {
		if got := firstProgram(spec.Command{Script: script}); got != want {
			t.Errorf("%q opens with %q, want %q", script, got, want)
		}
	}
}
