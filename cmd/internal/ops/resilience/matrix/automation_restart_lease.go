package matrix

import (
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
)

const restartRecipes = `
kind: Automation
name: index
schedule: "0 0 * * *"
if_interrupted: rerun
run: |
  exec < ~/gate
  echo "$WALLE_REASON" >> ~/index
  test "$WALLE_REASON" = reclaim || { read _; echo index >> ~/orphans; }
---
kind: Automation
name: mail
schedule: "0 0 * * *"
if_interrupted: ask
run: exec < ~/gate; echo sent >> ~/mail; read _; echo mail >> ~/orphans
---
kind: Automation
name: deploy
schedule: "0 * * * *"
if_interrupted: hold
run: exec < ~/gate; echo deployed >> ~/deploy; read _; echo deploy >> ~/orphans
---
kind: Automation
name: stale
schedule: "0 2 * * *"
run: exec < ~/stale-gate; echo started >> ~/stale; read _
`

func automationRestartLease(t *trial) {
	t.Recipes(restartRecipes)
	t.Walle(0, "accept", "--all", "--yes")
	killKeepers(t)
	fenceStaleOwner(t)

	t.Expect(slices.Equal(t.Lines("index"), []string{"due", "reclaim"}), "the repeatable job ran for the reasons %v, not once more as a reclaim", t.Lines("index"))
	t.ExpectState("index", job.Healthy, "after its reclaim")
	t.ExpectState("deploy", job.Held, "after its keeper was killed")
	for _, name := range []string{"mail", "deploy", "stale"} {
		t.ExpectEffects(name, 1, "with its outcome in doubt")
		t.ExpectAsked(name, event.NeedsYou)
	}
	t.ExpectDrained()
}

func killKeepers(t *trial) {
	names := []string{"index", "mail", "deploy"}
	gate := t.Gate("gate")
	first := t.Start(0, "tick")
	for _, name := range names {
		t.AwaitEffects(name, 1)
	}
	for _, name := range names {
		t.KillKeeper(name)
	}
	first.Wait()

	t.Tick(10 * time.Minute)
	gate.Open()
	t.Settle()
	t.ExpectEffects("orphans", 0, "after the lost runs were recovered")
}

// fenceStaleOwner takes a lease from under a keeper that lives on, and succeeds.
func fenceStaleOwner(t *trial) {
	const at = 2 * time.Hour
	gate := t.Gate("stale-gate")
	owner := t.Start(at, "tick")
	t.AwaitEffects("stale", 1)
	t.Delete("state/leases/" + ledger.JobLease("stale") + ".lock")
	gate.Open()
	owner.Wait()
	t.Settle()

	t.Tick(at + 10*time.Minute)
	r := t.Record("stale")
	t.Expect(r.Last().Stop == run.Lost, "a keeper published its result without the lease")
	_, err := t.Ledger().LateResult("stale", 1)
	t.Expect(err == nil, "the refused result was not kept: %v", err)
}
