package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/walle/walle/cmd/internal/engine/confine"
)

// TestScripts runs the stories in testdata/script against the built binary. Each
// has its own HOME, its recipes in $WORK/recipes and its state in $WORK/state.
func TestScripts(t *testing.T) {
	topics, err := filepath.Glob("../../testdata/script/*")
	if err != nil || len(topics) == 0 {
		t.Fatal("no scripts:", err)
	}
	for _, dir := range topics {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, scriptParams(dir))
		})
	}
}

func scriptParams(dir string) testscript.Params {
	return testscript.Params{Dir: dir, Setup: setUpScript, Cmds: scriptCommands, Condition: scriptCondition, RequireExplicitExec: true}
}

func setUpScript(env *testscript.Env) error {
	home, races := filepath.Join(env.WorkDir, "home"), filepath.Join(env.WorkDir, ".race")
	env.Setenv("PATH", filepath.Dir(walle)+string(filepath.ListSeparator)+env.Getenv("PATH"))
	env.Setenv("HOME", home)
	env.Setenv("TZ", "UTC")
	env.Setenv("WALLE_STATE", filepath.Join(env.WorkDir, "state"))
	env.Setenv("GORACE", "atexit_sleep_ms=0 log_path="+races)
	env.Defer(func() {
		endRuns(filepath.Join(env.WorkDir, "state"))
		reports, _ := filepath.Glob(races + ".*")
		for _, path := range reports {
			report, _ := os.ReadFile(path)
			env.T().Fatal(string(report))
		}
	})
	return os.MkdirAll(home, 0o700)
}

// scriptCondition adds [landlock], [userns], [root] and [need:PROGRAM]. What a
// script needs may be absent on a developer's machine, but never in CI.
func scriptCondition(name string) (bool, error) {
	var ok bool
	switch program, isProgram := strings.CutPrefix(name, "need:"); {
	case name == "root":
		return os.Geteuid() == 0, nil
	case name == "landlock":
		ok, _ = confine.Enforced()
	case name == "userns":
		ok = exec.Command("unshare", "-rmpf", "--mount-proc", "mount", "--version").Run() == nil
	case isProgram:
		_, err := exec.LookPath(program)
		ok = err == nil
	default:
		return false, os.ErrInvalid
	}
	if !ok && os.Getenv("CI") != "" && runtime.GOOS == "linux" {
		return false, &exec.Error{Name: name, Err: exec.ErrNotFound}
	}
	return ok, nil
}
