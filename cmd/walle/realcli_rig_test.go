package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/invariant"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/internal/mockapi"
)

const mockKey = "made-up-key-0123456789"

// mockProviders puts the mock, at %[1]s, behind the built-in names.
const mockProviders = `
kind: Settings
timezone: UTC
env_file: ~/env
channels:
  pager: {command: cat >> ~/alerts}
---
kind: Provider
name: claude
type: claude-cli
base_url: %[1]s
api_key_env: MOCK_KEY
env: {ANTHROPIC_DEFAULT_OPUS_MODEL: mock-opus, ANTHROPIC_DEFAULT_SONNET_MODEL: mock-sonnet}
---
kind: Provider
name: codex
type: codex-cli
base_url: %[1]s/v1
api_key_env: MOCK_KEY
prices: {input: 1000, output: 5000, cache_read: 100}
---
kind: Provider
name: gemini
type: gemini-cli
base_url: %[1]s
api_key_env: MOCK_KEY
`

// A desk is one user's home, with the real CLIs pointed at a mock of its own.
// Jobs leave their effects in its folder out.
type desk struct {
	home
	api *mockapi.Server
	env []string
	now time.Time
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	d := &desk{home: newHome(t), api: mockapi.Start(), now: time.Date(2027, time.January, 4, 3, 0, 0, 0, time.UTC)}
	d.env = []string{"HOME=" + d.dir, "PATH=" + os.Getenv("PATH"), "WALLE_STATE=" + d.path("state")}
	d.write("env", "MOCK_KEY="+mockKey)
	d.write("recipes/providers.yaml", fmt.Sprintf(mockProviders, d.api.URL))
	d.write("out/effects", "")
	t.Cleanup(func() {
		endRuns(d.path("state"))
		d.api.Close()
		d.wantInvariants()
		if t.Failed() {
			d.showLogs()
		}
	})
	return d
}

// begin starts a program. The function that it returns waits, and gives its stdout.
func (d *desk) begin(program string, args ...string) (wait func() string) {
	d.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(d.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = d.dir, &stdout, &stderr
	cmd.Env = append(slices.Clip(d.env), "WALLE_NOW="+d.now.Format(time.RFC3339))
	d.check(cmd.Start())
	return func() string {
		d.Helper()
		if err := cmd.Wait(); err != nil {
			d.Fatalf("%v: %v\n%s%s", args, err, &stdout, &stderr)
		}
		return stdout.String()
	}
}

func (d *desk) do(program string, args ...string) string {
	d.Helper()
	return d.begin(program, args...)()
}

// accept sets up the Automation task, which is due now, from the rest of its recipe.
func (d *desk) accept(format string, args ...any) {
	d.Helper()
	const head = "kind: Automation\nschedule: 0 3 * * *\npermissions: {write_roots: [~/out]}\n"
	d.write("recipes/task.yaml", head+fmt.Sprintf(format, args...))
	d.do(walle, "accept", "task", "--yes")
}

// effect returns a command that leaves a word in out/effects.
func (d *desk) effect(word string) string { return "echo " + word + " >> " + d.path("out/effects") }

func (d *desk) wantEffects(want ...string) {
	d.Helper()
	if got := strings.Fields(d.read("out/effects")); !slices.Equal(got, want) {
		d.Errorf("the effects are %q, want %q", got, want)
	}
}

// runs returns history, newest first.
func (d *desk) runs() []view.Run {
	d.Helper()
	var all view.Runs
	d.check(json.Unmarshal([]byte(d.do(walle, "runs", "--json")), &all))
	return all.Runs
}

// wantRun checks the latest run. An attempt is its route, and its class if it failed.
func (d *desk) wantRun(status run.Status, stop run.Stop, attempts ...string) view.Run {
	d.Helper()
	runs := d.runs()
	if len(runs) == 0 {
		d.Fatal("nothing ran:\n" + d.do(walle, "status"))
	}
	r := runs[0]
	var got []string
	for _, a := range r.Attempts {
		got = append(got, strings.TrimSpace(a.Route+" "+string(view.Or(a.Class))))
	}
	if r.Status != status || view.Or(r.StopReason) != stop || !slices.Equal(got, attempts) {
		d.Fatalf("%s is %s (%s) after %q, want %s (%s) after %q: %s", r.ID, r.Status, view.Or(r.StopReason), got, status, stop, attempts, view.Or(r.Error))
	}
	return r
}

// asked returns the body of each request that a model got.
func (d *desk) asked(model string) (bodies []string) {
	for _, r := range d.api.Requests() {
		if r.Model == model {
			bodies = append(bodies, r.Body)
		}
	}
	return bodies
}

// wantUsage checks usage against the mock's price for so many responses from a CLI.
func (d *desk) wantUsage(u view.Usage, cli string, responses, actions int) {
	d.Helper()
	each := 120
	if cli == "claude" {
		each += 10 // for cache writes
	}
	const form = "%d tokens, %d cached, %d turns, %d actions, incomplete %v"
	got := fmt.Sprintf(form, view.Or(u.Tokens), view.Or(u.CachedTokens), view.Or(u.Turns), view.Or(u.Actions), u.Incomplete)
	if want := fmt.Sprintf(form, each*responses, 40*responses, responses, actions, false); got != want {
		d.Errorf("%s used %s, want %s", cli, got, want)
	}
}

func (d *desk) wantText(what, text string, parts ...string) {
	d.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			d.Errorf("%s lacks %q:\n%.2000s", what, part, text)
		}
	}
}

// childrenOf returns the processes that a keeper has started, or adopted.
func childrenOf(keeper int) (pids []int) {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) > 1 && fields[1] == strconv.Itoa(keeper) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func (d *desk) kill(pids ...int) {
	d.Helper()
	if len(pids) == 0 || slices.Min(pids) <= 1 {
		d.Fatalf("there is nothing to kill in %v", pids)
	}
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGKILL) // the death of one may have ended another
	}
}

// wantNoAgents checks that nothing of a run is still alive.
func (d *desk) wantNoAgents() {
	d.Helper()
	folders, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range folders {
		if dir, _ := os.Readlink(link); strings.HasPrefix(dir, d.path("state")) {
			d.Errorf("%s is still running in %s", filepath.Dir(link), dir)
		}
	}
}

func (d *desk) wantInvariants() {
	s, err := site.Open(d.path("recipes"), d.path("state"), clock.StartingAt(d.now.Add(time.Minute)))
	d.check(err)
	if broken := invariant.Check(s, invariant.Everything); len(broken) > 0 {
		d.Errorf("violations: %v", broken)
	}
}

func (d *desk) showLogs() {
	logs, _ := filepath.Glob(d.path("state/runs/*/*/output.log"))
	for _, path := range logs {
		var text strings.Builder
		raw, _ := os.ReadFile(path)
		conversation := readable(&text, true)
		_, _ = conversation.Write(raw)
		_ = conversation.Close()
		d.Logf("%s:\n%s", path, &text)
	}
}
