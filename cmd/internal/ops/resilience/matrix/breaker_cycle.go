package matrix

import (
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
)

const breakerRecipes = `
name: mended
schedule: "* * * * *"
breaker: {failures: 2, backoff: [5m], probes: [1h, 6h]}
run: echo "$WALLE_SLOT" >> ~/mended; test ! -e ~/outage
---
name: hopeless
schedule: "* * * * *"
breaker: {failures: 2, backoff: [5m], probes: [1h, 6h]}
run: echo "$WALLE_SLOT" >> ~/hopeless; exit 1
`

func breakerCycle(t *trial) {
	t.Recipes(breakerRecipes)
	t.Switch("outage", true)
	for _, step := range []struct {
		at    time.Duration
		runs  int
		state job.State
		when  string
	}{
		{0, 1, job.Failing, "after one failure"},
		{2 * time.Minute, 1, job.Failing, "during the backoff"},
		{10 * time.Minute, 2, job.Recovering, "after two failures"},
		{time.Hour, 2, job.Recovering, "with the breaker open"},
		{2 * time.Hour, 3, job.Recovering, "after the first probe"},
		{7 * time.Hour, 3, job.Recovering, "before the second probe"},
	} {
		t.Tick(step.at)
		for _, name := range []string{"mended", "hopeless"} {
			t.ExpectEffects(name, step.runs, step.when)
			t.ExpectState(name, step.state, step.when)
		}
	}

	t.Switch("outage", false)
	t.Tick(9 * time.Hour)
	t.ExpectState("mended", job.SelfHealed, "after a good probe")
	t.ExpectState("hopeless", job.NeedsAttention, "after its last probe")
	t.Tick(20 * time.Hour)
	t.ExpectEffects("mended", 5, "once it had healed")
	t.ExpectEffects("hopeless", 4, "once its probes were used up")
	t.ExpectTold("mended", event.Failing)
	t.ExpectTold("mended", event.SelfHealed)
	t.ExpectAsked("hopeless", event.NeedsAttention)
	t.ExpectDrained()
}
