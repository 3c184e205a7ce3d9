package matrix

import (
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/resilience/lab"
)

// No tick of the story runs both jobs, so its steps are the same in every replay.
// The payment is made and then fails, which only a person can sort out.
const storyRecipes = `
name: sync
schedule: "0 0,2,4,6,8 * * *"
catch_up: skip
breaker: {failures: 1, probes: [1h, 1h]}
run: |
  echo "$WALLE_SLOT" >> ~/sync
  test ! -e ~/outage || { echo "$WALLE_SLOT" >> ~/failures; exit 1; }
---
name: pay
schedule: "0 7 * * *"
if_interrupted: hold
run: echo "$WALLE_SLOT" >> ~/pay; exit 1
`

// A chapter is one tick of the story that crash_sweep tells.
type chapter struct {
	name     string
	at, next time.Duration // next is the following slot of sync
	outage   bool
}

const paySlot = 7 * time.Hour

func story() []chapter {
	return []chapter{
		{name: "run", at: 0, next: 2 * time.Hour},
		{name: "trip", at: 2 * time.Hour, next: 4 * time.Hour, outage: true},
		{name: "heal", at: 4 * time.Hour, next: 6 * time.Hour},
		{name: "pay", at: paySlot, next: 8 * time.Hour},
	}
}

// expectWholeStory checks that, with no crash, the story is the one intended.
func expectWholeStory(l *lab.Lab) {
	l.ExpectEffects("sync", 3, "at the end of the story")
	l.ExpectEffects("failures", 1, "at the end of the story")
	l.ExpectEffects("pay", 1, "at the end of the story")
	l.ExpectState("sync", job.SelfHealed, "at the end of the story")
	expectAccounts(l)
}

// resume ticks after a crash. The payment's slot is still its latest in the next
// slot of sync, so one tick can both repeat the first and go on with the second.
// If a run of sync has no result, its own slot gets another tick first.
func (c chapter) resume(l *lab.Lab) {
	if tally := l.Record("sync").Lifetime; len(l.Lines("sync")) > tally.OK+tally.Failed {
		l.Tick(c.at + 30*time.Second)
	}
	l.Switch("outage", false)
	l.Tick(c.next)
	slot := words.Time(lab.Epoch().Add(c.next))
	l.Expect(slices.Contains(l.Lines("sync"), slot), "sync did not run in its next slot")
	if c.at == paySlot {
		l.Expect(l.Record("pay").LastRun == 1, "the payment's slot was dropped in silence, or claimed twice")
	}
	expectAccounts(l)
	l.ExpectInvariants()
}

// expectAccounts holds what the channel heard to what the jobs say that they did.
func expectAccounts(l *lab.Lab) {
	l.ExpectNoRepeats("sync", "pay")
	sync, pay := l.Record("sync"), l.Record("pay")
	l.Expect(len(l.Lines("sync")) <= sync.LastRun && len(l.Lines("pay")) <= pay.LastRun, "a job ran with no record of it")
	l.Expect(sync.Last().Status == run.Succeeded && sync.Live == nil && !sync.Breaker.Open(), "sync is still %s", sync.State)
	if len(l.Lines("failures")) > 0 || sync.Lifetime.Failed > 0 {
		l.ExpectTold("sync", event.Failing)
		l.ExpectTold("sync", event.SelfHealed)
	}
	if pay.LastRun > 0 {
		l.ExpectAsked("pay", event.NeedsYou)
		l.ExpectState("pay", job.Held, "with its payment in doubt")
	}
	l.ExpectDrained()
}
