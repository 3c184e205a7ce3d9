package consult

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

func TestALaunchParsesRecipesOnlyAfterAChange(t *testing.T) {
	const recipes = 200
	dir, l := t.TempDir(), ledger.Open(t.TempDir(), 0)
	hook := func(file int, variable string) {
		text := "{kind: Automation, run: x, trigger: {webhook: {secret_env: " + variable + "}}}"
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(file, ".yaml")), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	gets := func(variable string) bool {
		return LaunchEnv(l, os.Environ(), spec.Provider{}, dir, spec.Settings{}).Get(variable) != ""
	}
	t.Setenv("OLD", "x")
	t.Setenv("NEW", "x")
	for i := range recipes {
		hook(i, "OLD")
	}
	if err := l.KeepSettings(spec.Settings{}); err != nil {
		t.Fatal(err)
	}
	self, _ := os.Executable()
	for l.SettingsRevision() == 0 || state.Stamp(self) == 0 { // until stamps are trusted
		time.Sleep(100 * time.Millisecond)
	}
	// To parse one of these takes over 100 allocations, and to stat it a few.
	allocations := testing.AllocsPerRun(2, func() {
		if gets("OLD") || !gets("NEW") {
			t.Error("only the secret should be withheld")
		}
	})
	if allocations > 20*recipes {
		t.Errorf("%v allocations for %d recipes that had not changed", allocations, recipes)
	}
	if hook(0, "NEW"); gets("NEW") {
		t.Error("a secret that was just declared is passed on")
	}
}
