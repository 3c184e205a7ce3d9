package matrix

import (
	"fmt"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/spec"
)

// mortal is a provider whose first model never ends the second phase: it is killed,
// or waits for its keeper to be. As a command, it counts as having made a tool call.
const mortal = `
kind: Provider
name: mortal
type: command
command: |
  read -r task
  exec < ~/gate
  echo "$task by $WALLE_MODEL" >> ~/work/"$WALLE_JOB"
  case "$task $WALLE_MODEL $WALLE_JOB" in
    "build first worker-"*) kill -KILL $$ ;;
    "build first keeper-"*) read _; echo "$WALLE_JOB" >> ~/work/orphans ;;
  esac
  echo done
`

func mortalJob(name string, rule spec.Interruption) string {
	return fmt.Sprintf(`---
kind: Automation
name: %s
schedule: "0 0 * * *"
models: [mortal/first, mortal/second]
phases: [{prompt: dig}, {prompt: build, if_interrupted: %s}]
permissions: {write_roots: [~/work]}
`, name, rule)
}

func workerDeath(t *trial) {
	t.Recipes(mortal + mortalJob("worker-again", spec.Rerun) + mortalJob("worker-once", spec.Ask) +
		mortalJob("keeper-again", spec.Rerun) + mortalJob("keeper-once", spec.Ask))
	t.Walle(0, "accept", "--all", "--yes")
	gate := t.Gate("gate")
	first := t.Start(0, "tick")
	for _, name := range []string{"keeper-again", "keeper-once"} {
		t.AwaitEffects("work/"+name, 2)
		t.KillKeeper(name)
	}
	first.Wait()

	t.Tick(10 * time.Minute)
	gate.Open()
	t.Settle()
	t.Tick(time.Hour)
	t.ExpectEffects("work/orphans", 0, "after the lost runs were recovered")

	for _, victim := range []string{"worker", "keeper"} {
		expectWork(t, victim+"-again", "dig by first", "build by first", "build by second")
		t.ExpectState(victim+"-again", job.Healthy, "after the next model took over")
		expectWork(t, victim+"-once", "dig by first", "build by first")
		t.ExpectAsked(victim+"-once", event.NeedsYou)
	}
	t.ExpectDrained()
}

func expectWork(t *trial, name string, want ...string) {
	got := t.Lines("work/" + name)
	t.Expect(slices.Equal(got, want), "the models of %s did %q, not %q", name, got, want)
}
