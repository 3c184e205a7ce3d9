package matrix

import (
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/ops/resilience/lab"
)

// Each fails once, and alerts at once because its next run is a year away.
const disconnectRecipes = `
name: first
schedule: "0 0 4 1 *"
run: exit 1
---
name: second
schedule: "0 0 6 1 *"
run: exit 1
`

func notificationDisconnect(t *trial) {
	t.Recipes(disconnectRecipes)
	t.Switch(lab.Offline, true)
	giveUpOnAlert(t)
	retryDeadLetter(t)

	t.Switch(lab.Offline, true)
	t.Tick(2 * day)
	t.Expect(len(t.Heard()) == 1, "an alert arrived while the channel was down")
	t.Switch(lab.Offline, false)
	t.Tick(2*day + time.Minute)
	t.ExpectTold("second", event.Failing)
	t.ExpectDrained()
}

func giveUpOnAlert(t *trial) {
	const ticks = 5
	for i := range ticks {
		t.Tick(time.Duration(i) * time.Second)
	}
	tries := len(t.Refused())
	t.Expect(tries > 1 && tries < ticks, "%d ticks in as many seconds tried the channel %d times", ticks, tries)

	t.Tick(12 * time.Hour)
	t.Tick(23 * time.Hour)
	t.Expect(deadLetters(t) == 0, "the alert was given up on in under a day")
	t.Tick(25 * time.Hour)
	t.Expect(deadLetters(t) == 1, "after a day of retries, the alert is not a dead letter")
}

func retryDeadLetter(t *trial) {
	const at, refused = 26 * time.Hour, 3
	t.Switch(lab.Offline, false)
	t.Tick(at)
	t.Start(at, "doctor", "--repair", "retry_dead_notifications").Wait(refused)
	t.Expect(len(t.Heard()) == 0, "a dead letter was sent without a person's word")

	t.Start(at, "doctor", "--repair", "retry_dead_notifications", "--yes").Wait()
	heard := t.Heard()
	t.Expect(len(heard) == 1 && deadLetters(t) == 0, "a retry of one dead letter delivered %d alerts", len(heard))
	renamed := slices.ContainsFunc(t.Refused(), func(n event.Notice) bool { return len(heard) > 0 && n.ID != heard[0].ID })
	t.Expect(!renamed, "the alert changed its id between attempts")
}

func deadLetters(t *trial) int {
	dead, err := t.Ledger().DeadLetters()
	t.Check(err)
	return len(dead)
}
