package main

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/walle/walle/cmd/internal/ops/resilience/matrix"
	"github.com/walle/walle/cmd/internal/ops/resilience/soak"
	"github.com/walle/walle/schemas"
)

// A sandbox is the HOME, TMPDIR and current folder of a resilience command.
type sandbox struct {
	home
	binary string
}

func newSandbox(t *testing.T, binary string) sandbox { return sandbox{newHome(t), binary} }

func (s sandbox) command(args ...string) *exec.Cmd {
	cmd := exec.Command(s.binary, append([]string{"resilience"}, args...)...)
	cmd.Dir, cmd.Env = s.dir, []string{"HOME=" + s.dir, "TMPDIR=" + s.dir, "GORACE=atexit_sleep_ms=0 halt_on_error=1"}
	return cmd
}

func (s sandbox) start(args ...string) *exec.Cmd {
	cmd := s.command(args...)
	if err := cmd.Start(); err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = cmd.Process.Kill() })
	return cmd
}

// report runs a command, and decodes what it prints, which must fit its schema.
func (s sandbox) report(report any, code int, args ...string) {
	s.Helper()
	cmd := s.command(append(args, "--json")...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != code {
		s.Fatalf("%v: %v\n%s%s", args, cmd.ProcessState, out, &stderr)
	}
	var generic map[string]any
	if json.Unmarshal(out, &generic) != nil || json.Unmarshal(out, report) != nil {
		s.Fatalf("%v printed %s%s", args, out, &stderr)
	}
	kind, _ := generic["kind"].(string)
	schema, _ := schemas.Report(kind)
	closed := strings.ReplaceAll(string(schema), `"properties":`, `"additionalProperties": false, "properties":`)
	if err := jsonschema.MustCompileString(kind, closed).Validate(generic); err != nil {
		s.Errorf("%#v", err)
	}
}

func (s sandbox) await(what string, done func() bool) {
	if s.Helper(); !holdsWithin(2*patience, done) {
		s.Fatal("gave up waiting for", what)
	}
}

// wantOnly checks what is left in the sandbox, and that no process lives there.
func (s sandbox) wantOnly(names ...string) {
	s.Helper()
	if left, _ := fs.Glob(os.DirFS(s.dir), "*"); !slices.Equal(left, names) {
		s.Errorf("left behind: %v", left)
	}
	environs, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environs {
		if env, _ := os.ReadFile(path); bytes.Contains(env, []byte("HOME="+s.dir)) {
			s.Errorf("%s is still running", filepath.Dir(path))
		}
	}
}

func TestTheMatrixPassesAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	args, whole := []string{"matrix"}, !testing.Short() && os.Getenv(raceVar) == ""
	for _, scenario := range matrix.Scenarios() {
		if whole || scenario.Name != "crash_sweep" {
			args = append(args, "--only", scenario.Name)
		}
	}
	s := newSandbox(t, walle)
	var report matrix.Report
	s.report(&report, 0, args...)
	if len(report.Scenarios) != len(args)/2 || whole && (report.CrashPoints == nil || *report.CrashPoints < 100) {
		t.Errorf("the report is %+v", report)
	}
	s.wantOnly()
}

func TestAnInterruptedMatrixLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, walle)
	cmd := s.start("matrix", "--report", "matrix.json")
	s.await("the stubborn children", func() bool { return s.has("*/owned_process_kill/children") })
	_ = cmd.Process.Signal(syscall.SIGINT)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exitFailed {
		t.Error(cmd.ProcessState)
	}
	s.wantOnly()
}

func TestAKilledSoakResumes(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, walle)
	// The kill comes in the second cycle, so the first must not use up the duration.
	first := s.start("soak", "--report", "soak.json", "--duration", "1h", "--interval", "0s", "--only", "extension_tamper", "--seed", "7")
	var before soakView
	s.await("a checkpoint", func() bool {
		text, _ := os.ReadFile(filepath.Join(s.dir, "soak.json"))
		return json.Unmarshal(text, &before) == nil && len(before.Cycles) > 0
	})
	if out, _ := s.command("soak", "--report", "soak.json").CombinedOutput(); !strings.Contains(string(out), "another soak is writing") {
		t.Errorf("a second soak said: %s", out)
	}
	if s.report(&before, exitFailed, "status", "--report", "soak.json"); !before.Running {
		t.Error("it is not shown as running")
	}
	s.await("a fault in the lasting store", func() bool { return s.has(".soak.json.work/store/state/faults.json") })
	_ = first.Process.Kill()
	_ = first.Wait()
	if s.report(&before, exitFailed, "status", "--report", "soak.json"); before.Running || before.Status != soak.Unfinished {
		t.Fatalf("after the kill: %+v", before)
	}
	if out, _ := s.command("soak", "--report", "soak.json", "--seed", "8").CombinedOutput(); !strings.Contains(string(out), "has --seed 7") {
		t.Errorf("a soak with another seed said: %s", out)
	}

	// As if it had been killed a day ago, with a moment left to go.
	before.DurationMS, before.UpdatedAt.Time = before.SoakedMS+1, time.Now().Add(-24*time.Hour)
	text, _ := json.Marshal(before.Report)
	if err := os.WriteFile(filepath.Join(s.dir, "soak.json"), text, 0o600); err != nil {
		t.Fatal(err)
	}
	var after soak.Report
	s.report(&after, 0, "soak", "--report", "soak.json")
	wantResumed(t, before.Report, after)
	s.wantOnly("soak.json")
}

func wantResumed(t *testing.T, before, after soak.Report) {
	if after.Seed != 7 || after.StartedAt != before.StartedAt || len(after.Cycles) != len(before.Cycles)+1 {
		t.Fatalf("it went from %+v to %+v", before, after)
	}
	restarts := slices.DeleteFunc(after.Gaps, func(g soak.Gap) bool { return g.Cause != "restart" })
	if len(restarts) != 1 || restarts[0].To.Sub(restarts[0].From.Time) < 24*time.Hour {
		t.Errorf("the restarts are %v", restarts)
	}
	if gained := after.SoakedMS - before.SoakedMS; gained <= 0 || gained > time.Hour.Milliseconds() {
		t.Errorf("resuming added %d ms", gained)
	}
}
