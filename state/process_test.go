package state

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const childEnv = "STATE_TEST_CHILD_DIR"

// child returns a command that runs this test again, where childDir gives dir.
func child(t *testing.T, dir string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childEnv+"="+dir, "GORACE=atexit_sleep_ms=0")
	return cmd
}

func childDir() (string, bool) { return os.LookupEnv(childEnv) }

func planFaults(t *testing.T, dir, mode string, at int) {
	plant(t, filepath.Join(dir, "faults.json"), fmt.Sprintf(`{"token": "t", "at": %d, "mode": %q}`, at, mode))
	plant(t, filepath.Join(dir, "faults.log"), "")
}

func TestFaultsNeedTheMatchingToken(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("WALLE_FAULTS", "t")
	must(t, Update(Open(dir), "a", increment))
	wantFiles(t, dir, "a.json", "locks/a.lock")

	planFaults(t, dir, "fail", 1)
	for _, token := range []string{"", "another"} {
		t.Setenv("WALLE_FAULTS", token)
		must(t, Update(Open(dir), "a", increment))
	}
	if log := contentOf(t, filepath.Join(dir, "faults.log")); log != "" {
		t.Errorf("logged %q", log)
	}
}

func TestInjectedErrors(t *testing.T) {
	t.Setenv("WALLE_FAULTS", "t")
	s := Open(t.TempDir())
	l := hold(t, s, "a")
	must(t, errors.Join(Update(s, "jobs/a", increment), l.Reserve(100)))

	planFaults(t, s.Dir(), "fail", 3)
	if err := Publish(l, "jobs/a", increment); !errors.Is(err, syscall.EIO) {
		t.Errorf("fail: %v", err)
	}
	planFaults(t, s.Dir(), "full", 2)
	tooBig := func(c *counter, _ bool) error { c.Note = strings.Repeat("x", 100); return nil }
	for _, err := range []error{Update(s, "jobs/a", increment), Publish(l, "jobs/a", tooBig)} {
		if !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("full: %v", err)
		}
	}
	must(t, Publish(l, "jobs/a", increment))
	if err := Publish(l, "jobs/a", increment); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("with the spare used up: %v", err)
	}
	planFaults(t, s.Dir(), "count", 1)
	must(t, Update(s, "jobs/a", increment))
	wantCount(t, s, "jobs/a", 3)
}

func TestInjectedKillCountsAcrossProcesses(t *testing.T) {
	if dir, ok := childDir(); ok {
		must(t, Update(Open(dir), "jobs/a", increment))
		return
	}
	t.Setenv("WALLE_FAULTS", "t")
	s := Open(t.TempDir())
	must(t, Update(s, "jobs/a", increment))
	planFaults(t, s.Dir(), "kill", 9)
	must(t, Update(s, "jobs/a", increment))
	if err := child(t, s.Dir()).Run(); err == nil || err.Error() != "signal: killed" {
		t.Errorf("the child ended with %v", err)
	}
	wantCount(t, s, "jobs/a", 2)
	const steps = "create jobs/.a.tmp\nwrite jobs/.a.tmp\nfsync jobs/.a.tmp\nrename jobs/a.json\n"
	if got, want := contentOf(t, filepath.Join(s.Dir(), "faults.log")), steps+"fsyncdir jobs\n"+steps; got != want {
		t.Errorf("the log is\n%s\nwant\n%s", got, want)
	}
}
