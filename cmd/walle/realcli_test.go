package main

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/internal/mockapi"
	"github.com/walle/walle/internal/testenv"
)

// TestRealCLIs runs Claude Code, Codex and Gemini CLI through the binary, confined.
func TestRealCLIs(t *testing.T) {
	if err := os.Setenv(builtVar, walle); err != nil { // t.Setenv would forbid parallel subtests
		t.Fatal(err)
	}
	if !testenv.OfflineWithAgents(t) {
		return
	}
	for cli, next := range map[string]string{"claude": "codex", "codex": "gemini", "gemini": "claude"} {
		t.Run("success/"+cli, func(t *testing.T) { succeedsOnProof(newDesk(t), cli) })
		t.Run("budget/"+cli, func(t *testing.T) { stopsAtMaxActions(newDesk(t), cli) })
		t.Run("steer/"+cli, func(t *testing.T) { hearsSteering(newDesk(t), cli) })
		t.Run("kill-worker/"+cli, func(t *testing.T) { outlivesItsWorker(newDesk(t), cli, next) })
	}
	t.Run("fix/claude", func(t *testing.T) { fixesACheck(newDesk(t), "claude") })
	t.Run("fix/codex", func(t *testing.T) { fixesACheck(newDesk(t), "codex") })
	t.Run("fallback", func(t *testing.T) { fallsBackAcrossVendors(newDesk(t)) })
	t.Run("kill-keeper", func(t *testing.T) { outlivesItsKeeper(newDesk(t)) })
	t.Run("nightly-deps/first-model", func(t *testing.T) { nightlyDeps(newDesk(t), "mock-opus", "claude/opus") })
	t.Run("nightly-deps/last-model", func(t *testing.T) {
		d := newDesk(t)
		d.api.Script("mock-opus", mockapi.Script{Then: "404"}) // and sonnet only says that it is done
		nightlyDeps(d, "gpt-5.5", "claude/opus model_unavailable", "claude/sonnet unverified", "codex/gpt-5.5")
	})
}

func succeedsOnProof(d *desk, cli string) {
	d.api.Script("m", mockapi.Script{
		Commands: []string{"echo 42 | tee answer.txt", "touch " + d.path("escaped")},
		Text:     "I wrote it down, using " + mockKey,
	})
	d.accept("models: [%s/m]\nprompt: Write down the answer.\nproof: [{file: answer.txt}, {command: grep -x 42 answer.txt}]", cli)
	d.do(walle, "tick")

	r := d.wantRun(run.Succeeded, run.Exited, cli+"/m")
	d.wantUsage(r.Usage, cli, 3, 2)
	d.wantText("the changes", strings.Join(r.Changes, "\n"), "answer.txt")
	d.wantText("the prompt", d.asked("m")[0], "Write down the answer.", "grep -x 42 answer.txt", "Keep your changes reversible.")
	if d.has("escaped") {
		d.Error("the agent wrote outside its workspace")
	}
	// Claude Code gives its own cost, Codex has prices here, and Gemini CLI has neither.
	cost := r.Usage.CostUSD
	if right := map[string]bool{"claude": view.Or(cost) > 0, "codex": math.Abs(view.Or(cost)-3*0.204) < 1e-9, "gemini": cost == nil}; !right[cli] {
		d.Errorf("the cost is wrong in %s", r.Usage)
	}

	log, raw := d.do(walle, "logs", "task"), d.do(walle, "logs", "task", "--raw")
	d.wantText("the log", log, "echo 42 | tee answer.txt", "\n  42\n", "Permission denied", "\nI wrote it down, using ")
	d.wantText("the raw log", raw, `{"type":`)
	if strings.Contains(log, `"type":`) || strings.Contains(raw+view.Or(r.Answer), mockKey) {
		d.Errorf("the log is not a conversation, or the key is not masked:\n%s", log)
	}
}

func stopsAtMaxActions(d *desk, cli string) {
	d.api.Script("m", mockapi.Script{Commands: []string{d.effect("one"), d.effect("two"), d.effect("three"), d.effect("four")}})
	d.accept("models: [%s/m, claude/spare]\nprompt: Count.\nif_interrupted: rerun\nbudget: {max_actions: 2}", cli)
	d.do(walle, "tick")

	d.wantEffects("one", "two")
	r := d.wantRun(run.NeedsYou, run.ActionLimit, cli+"/m task")
	d.wantUsage(r.Usage, cli, len(d.asked("m")), 2)
	d.wantText("the alerts", d.read("alerts"), `"needs_you"`, "max_actions")
}

func hearsSteering(d *desk, cli string) {
	const advice = "Mind the gap."
	linger := d.effect("waiting") + "; until test -e " + d.path("steered") + "; do sleep 0.1; done"
	d.api.Script("m", mockapi.Script{Commands: []string{linger, "true"}})
	d.accept("models: [%s/m]\nprompt: Take your time.", cli)
	wait := d.begin(walle, "tick")
	d.await("the first tool call", func() bool { return d.read("out/effects") != "" })
	d.do(walle, "agent", "steer", "task", advice)
	d.write("steered", "")
	wait()

	d.wantRun(run.Succeeded, run.Exited, cli+"/m")
	if heard := slices.IndexFunc(d.asked("m"), func(body string) bool { return strings.Contains(body, advice) }); heard != 2 {
		d.Errorf("the model first heard it in request %d, not in the one after its next tool call", heard)
	}
}

func fallsBackAcrossVendors(d *desk) {
	d.api.Script("m", mockapi.Script{Commands: []string{d.effect("done")}})
	d.accept("models: [claude/401, claude/m, gemini/quota, codex/429, codex/m]\nprompt: Do it.")
	d.do(walle, "tick")
	r := d.wantRun(run.Succeeded, run.Exited,
		"claude/401 auth_error", "gemini/quota quota_exceeded", "codex/429 rate_limited", "codex/429 rate_limited", "codex/m")
	d.wantUsage(r.Usage, "codex", 2, 1)
	d.wantEffects("done")

	alerts := d.read("alerts")
	d.wantText("the alerts", alerts, "fell back to codex/m", "claude/401 was unreachable (auth_error)", "claude/m was skipped as unhealthy")
	if n := strings.Count(alerts, `"type":"fallback"`); n != 1 {
		d.Errorf("there were %d alerts of a fallback", n)
	}
	d.wantText("the routes", d.do(walle, "agent", "providers"), "auth_error", "quota_exceeded", "rate_limited")
}

// hangInSecondPhase starts a job, and returns once its first model hangs, having
// done the first phase and made a start on the second.
func hangInSecondPhase(d *desk, cli, next string) (keeper int, wait func() string) {
	d.api.Script("first", mockapi.Script{Commands: []string{d.effect("dug")}})
	d.api.Script("first", mockapi.Script{When: "Build the wall.", Commands: []string{
		"touch bricks && walle agent checkpoint 'The bricks have come.'",
	}, Then: "hang"})
	d.api.Script("second", mockapi.Script{Commands: []string{"mv bricks wall && " + d.effect("built")}})
	d.accept(`models: [%s/first, %s/second]
phases:
  - prompt: Dig the trench.
  - {prompt: Build the wall., if_interrupted: rerun, proof: [{command: test -e wall}]}`, cli, next)
	wait = d.begin(walle, "tick")
	d.await("the model to hang", func() bool { return len(d.asked("first")) == 4 })
	return *d.runs()[0].KeeperPID, wait
}

func wantTakenOver(d *desk) {
	d.Helper()
	d.wantEffects("dug", "built")
	d.wantText("the second model's prompt", d.asked("second")[0], "Do not repeat them", "Dig the trench.", "The bricks have come.")
	d.wantNoAgents()
}

func outlivesItsWorker(d *desk, cli, next string) {
	keeper, wait := hangInSecondPhase(d, cli, next)
	d.kill(childrenOf(keeper)...)
	wait()

	r := d.wantRun(run.Succeeded, run.Exited, cli+"/first", cli+"/first worker_died", next+"/second")
	wantTakenOver(d)
	if killed := r.Attempts[1].Usage; !killed.Incomplete || !r.Usage.Incomplete || view.Or(killed.Tokens) == 0 || view.Or(r.Usage.Actions) != 3 {
		d.Errorf("the worker that was killed used %s, and the run %s", killed, r.Usage)
	}
}

func outlivesItsKeeper(d *desk) {
	keeper, wait := hangInSecondPhase(d, "claude", "codex")
	d.kill(keeper)
	wait()
	d.now = d.now.Add(10 * time.Minute)
	d.do(walle, "tick")

	r := d.wantRun(run.Succeeded, run.Exited, "codex/second")
	wantTakenOver(d)
	d.wantUsage(r.Usage, "codex", 2, 1)
	lost := d.runs()[1]
	if view.Or(r.From) != lost.ID || view.Or(lost.StopReason) != run.Lost || !lost.Usage.Incomplete || view.Or(lost.Usage.Actions) != 2 {
		d.Errorf("it went on from %q, and %s ended as %s with %s", view.Or(r.From), lost.ID, view.Or(lost.StopReason), lost.Usage)
	}
}
