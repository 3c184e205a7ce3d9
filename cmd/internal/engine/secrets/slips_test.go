package secrets

import (
	"strings"
	"testing"
)

func TestABrokenRecipeNamesItsSecretDespiteSlips(t *testing.T) {
	for text, want := range map[string]string{
		"secret-env: HOOK":                         "HOOK",
		"secretEnv: HOOK":                          "HOOK",
		"secretenv: HOOK":                          "HOOK",
		"secret_env: &s HOOK":                      "HOOK",
		`{run: "echo build #1", secret_env: HOOK`:  "HOOK",
		"secret_env: # the hook's\n  HOOK":         "HOOK",
		"# secret_env: OLD\nenv: {SHARED: secret}": "",
	} {
		if got := strings.Join(declaredIn(text), " "); got != want {
			t.Errorf("%q names %q", text, got)
		}
	}
}
