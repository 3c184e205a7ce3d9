package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/walle/walle/cmd/internal/ops/resilience/matrix"
	"github.com/walle/walle/cmd/internal/ops/resilience/soak"
)

// A sabotage breaks one guard, by putting a statement at the top of a function.
type sabotage struct {
	scenario, says     string // who must notice, and how
	file, function, do string
}

// sabotages come in builds. Those in one build do not touch each other's scenarios.
func sabotages() [][]sabotage {
	return [][]sabotage{{
		{"notification_disconnect", "is not a dead letter", "cmd/internal/engine/ledger/outbox.go", "Bury", "return l.Delivered(a.ID)"},
		{"automation_restart_lease", "published its result without the lease", "state/internal/files/lease.go", "check", "return nil"},
		{"corrupt_durable_request", "copies in quarantine", "state/internal/files/quarantine.go", "Quarantine", "return key, nil"},
		{"disk_full", "ended on a full disk has no result", "state/internal/files/spare.go", "Reserve", "return nil"},
		{"extension_tamper", "a script ran that nobody had accepted", "cmd/internal/model/authority/authority.go", "Objection", `return ""`},
		{"owned_process_kill", "a child outlived the run", "cmd/internal/engine/proc/end.go", "kill",
			"for _, p := range members { if p.ignored&(1<<(syscall.SIGTERM-1)) != 0 { return } }"},
		{"clock_jump", "after the clock went back", "cmd/internal/model/job/observe.go", "rewind", "return"},
		{"provider_outage", "while its circuit was open", "cmd/internal/agent/route/circuit.go", "failed", "return"},
		{"worker_death", "the models of worker-once", "cmd/internal/agent/worker/phase.go", "mustNotRepeat", "return false"},
		{"update_disk_full_rollback", "a binary that does not start is in walle's place", "cmd/internal/setup/update/swap.go", "undo", "return errors.Join(cause, s.end(RolledBack, cause))"},
		// Events leave the record before they are derived, which only a crash shows.
		{"crash_sweep", "alert for \"sync\" never arrived", "cmd/internal/engine/ledger/events.go", "derive",
			"if owner != event.Self { l.Edit(owner, func(r *job.Record, _ time.Time) error { r.Drop(events); return nil }) }"},
	}, {
		{"breaker_cycle", "after the first probe", "state/breaker/breaker.go", "Ready", "if b.Open() { return false }"},
		{"tick_race", "after 21 ticks in one slot", "cmd/internal/model/job/slots.go", "start", "return 0"},
	}}
}

// buildBroken builds walle from sources that differ only in the compiler's view,
// so that the product has no switch for turning a guard off.
func buildBroken(t *testing.T, sabotages ...sabotage) string {
	if testing.Short() {
		t.Skip("it builds walle again")
	}
	dir := t.TempDir()
	replace := map[string]string{}
	for i, s := range sabotages {
		path, _ := filepath.Abs("../../" + s.file)
		source, _ := os.ReadFile(path)
		lines := strings.Split(string(source), "\n")
		at := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, "func (") && strings.Contains(l, ") "+s.function+"(") })
		if at < 0 {
			t.Fatalf("%s no longer has the method %s; break its guard some other way", s.file, s.function)
		}
		lines[at] = strings.Replace(lines[at], " {", " { "+s.do+";", 1)
		replace[path] = filepath.Join(dir, fmt.Sprint(i, ".go"))
		if err := os.WriteFile(replace[path], []byte(strings.Join(lines, "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	overlay, _ := json.Marshal(struct{ Replace map[string]string }{replace})
	if err := os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600); err != nil {
		t.Fatal(err)
	}
	binary := filepath.Join(dir, "walle")
	if out, err := exec.Command("go", "build", "-overlay", filepath.Join(dir, "overlay.json"), "-o", binary).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

func TestEveryScenarioHasASabotage(t *testing.T) {
	for _, scenario := range matrix.Scenarios() {
		if !slices.ContainsFunc(slices.Concat(sabotages()...), func(s sabotage) bool { return s.scenario == scenario.Name }) {
			t.Errorf("nothing shows that %s can fail", scenario.Name)
		}
	}
}

func TestEachScenarioFailsWithoutItsGuard(t *testing.T) {
	t.Parallel()
	for i, build := range sabotages() {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			args := []string{"matrix"}
			for _, s := range build {
				args = append(args, "--only", s.scenario)
			}
			box := newSandbox(t, buildBroken(t, build...))
			var report matrix.Report
			box.report(&report, exitFailed, args...)
			for _, s := range build {
				got := report.Scenarios[slices.IndexFunc(report.Scenarios, func(r matrix.Result) bool { return r.Name == s.scenario })]
				if got.Status != matrix.Fail || !strings.Contains(got.Detail, s.says) || !box.has("*/"+s.scenario+"/state") {
					t.Errorf("with %s broken, %s is %s: %s", s.function, s.scenario, got.Status, got.Detail)
				}
			}
		})
	}
}

func TestASoakFailsOnGrowthAndItsSeedReplaysIt(t *testing.T) {
	t.Parallel()
	box := newSandbox(t, buildBroken(t, sabotage{file: "cmd/internal/engine/ledger/prune.go", function: "prune", do: "return nil"}))
	var first, again soak.Report
	box.report(&first, exitFailed, "soak", "--report", "soak.json", "--interval", "0s", "--only", "extension_tamper", "--seed", "1")
	if f := first.Failure; f == nil || !strings.Contains(f.Detail, "state has grown") || !box.has(".soak.json.work/store/state") {
		t.Fatalf("the failure is %+v", f)
	}
	box.report(&again, exitFailed, strings.Fields(first.Failure.Replay)[2:]...)
	if again.Seed != 1 || again.Failure.Cycle != first.Failure.Cycle || again.Cycles[0].Store.Ticks != first.Cycles[0].Store.Ticks {
		t.Errorf("%+v was replayed as %+v", first, again)
	}
}
