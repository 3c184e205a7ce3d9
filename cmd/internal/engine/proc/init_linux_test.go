package proc

import (
	"syscall"
	"testing"
)

func TestInitReapsForwardsAndWaits(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.write("keeper", `trap 'sleep 0.1; kill $! && echo recorded >record; exit' TERM; sh hold job & wait`, 0o600)
	s.write("main", `trap 'exit 7' HUP; (sh hold orphan &); (setsid sh keeper &); echo $$ >ready; while :; do sleep 0.01; done`, 0o600)
	cmd, id := s.launch("exec " + self(t, "init") + " sh main")
	s.wantAlive(true, "ready", "job")

	orphan := s.process("orphan")
	_ = orphan.Signal(syscall.SIGKILL)
	s.eventually("the orphan to be reaped", func() bool { _, ok := lookup(orphan.PID); return !ok })

	_ = id.Signal(syscall.SIGHUP)
	_ = cmd.Wait()
	if code := cmd.ProcessState.ExitCode(); code != 7 || s.read("record") != "recorded\n" {
		t.Errorf("exit code %d, record %q", code, s.read("record"))
	}
}

func TestInitExitCodes(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	for argv, want := range map[string]int{"true": 0, "sh -c 'kill -9 $$'": 137, "./missing": 127} {
		if r, _ := s.run(t.Context(), s.command(self(t, "init")+" "+argv)); r.ExitCode != want {
			t.Errorf("%s: got %v, want %d", argv, r, want)
		}
	}
}
