package matrix

import (
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
)

const clockRecipes = `
name: minutely
schedule: "* * * * *"
run: echo "$WALLE_SLOT" >> ~/minutely
---
name: sync
schedule: "* * * * *"
breaker: {failures: 1, probes: [1h]}
run: echo "$WALLE_SLOT" >> ~/sync; test ! -e ~/outage
`

func clockJump(t *trial) {
	t.Recipes(clockRecipes)
	t.Tick(0)
	t.Tick(time.Minute)

	// The breaker opens in the future, so its probe is set for then.
	t.Switch("outage", true)
	t.Tick(365 * day)
	t.Switch("outage", false)
	t.ExpectEffects("minutely", 3, "after a year's jump")

	t.Tick(time.Minute)
	t.Tick(0)
	t.ExpectEffects("minutely", 3, "back in slots that had run")
	t.Tick(2 * time.Minute)
	t.ExpectEffects("minutely", 4, "at the first new slot after the clock went back")
	t.ExpectEffects("sync", 3, "with the breaker open")
	t.ExpectTold("", event.ClockJump)

	t.Tick(2 * time.Hour)
	t.ExpectState("sync", job.SelfHealed, "two hours after the clock went back")
	t.ExpectNoRepeats("minutely", "sync")
}
