package testenv

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	agentsVariable = "WALLE_TEST_AGENTS" // the folder that holds claude, codex and gemini
	insideVariable = "WALLE_TEST_ISOLATED"
)

// OfflineWithAgents is Offline, with the real CLIs on PATH. -short skips it.
func OfflineWithAgents(t *testing.T) (inside bool) {
	t.Helper()
	if testing.Short() {
		t.Skip("it launches the real CLIs many times")
	}
	if os.Getenv(agentsVariable) == "" {
		Unable(t, "set "+agentsVariable+" to the folder that holds claude, codex and gemini")
	}
	return Offline(t)
}

// Offline runs a top-level test again in a process that has only loopback, an empty
// HOME and none of the user's variables. It reports whether this is that process;
// the outer one takes the result, and should return:
//
//	if !testenv.Offline(t) {
//		return
//	}
func Offline(t *testing.T) (inside bool) {
	t.Helper()
	if os.Getenv(insideVariable) != "" {
		if err := raiseLoopback(); err != nil {
			t.Fatalf("cannot bring loopback up: %v", err)
		}
		return true
	}
	var out bytes.Buffer
	cmd := again(t)
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := startIsolated(cmd); err != nil {
		Unable(t, "cannot make a network namespace: "+err.Error())
	}
	if err := cmd.Wait(); err != nil {
		t.Fatalf("in the network namespace: %v\n%s", err, &out)
	}
	t.Logf("in the network namespace:\n%s", &out)
	return false
}

// again returns the command that runs t alone, with the subtests that were asked for.
func again(t *testing.T) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	path := os.Getenv("PATH")
	if agents := os.Getenv(agentsVariable); agents != "" {
		if agents, err = filepath.Abs(agents); err != nil {
			t.Fatal(err)
		}
		path = agents + ":" + path
	}
	pattern := "^" + t.Name() + "$"
	if _, subtests, ok := strings.Cut(flag.Lookup("test.run").Value.String(), "/"); ok {
		pattern += "/" + subtests
	}
	cmd := exec.Command(self, "-test.v", "-test.run="+pattern)
	if deadline, ok := t.Deadline(); ok {
		cmd.Args = append(cmd.Args, "-test.timeout="+(time.Until(deadline)*9/10).String())
	}
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return !strings.HasPrefix(v, "WALLE_TEST_") && !strings.HasPrefix(v, "CI=") && !strings.HasPrefix(v, "TMPDIR=")
	})
	cmd.Env = append(cmd.Env, insideVariable+"=1", "HOME="+t.TempDir(), "PATH="+path)
	return cmd
}
