package tick

import (
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
)

// A Chore is upkeep for a part of walle that the engine does not know. Ticks race,
// so it must be safe to do twice at once. Its failure is a warning, and stops no job.
type Chore struct {
	Name string
	// Urgent says whether it cannot wait for the first tick of the next hour. Idle
	// ticks call it too, so it may cost one look at the disk. It may be nil.
	Urgent func(*ledger.Ledger) bool
	Do     func(l *ledger.Ledger, recipes string) error
}

// upkeep does the chores that are due, given when the last tick came.
func (t *tick) upkeep(lastTick time.Time) {
	newHour := !lastTick.Truncate(time.Hour).Equal(t.Ledger.Clock.Now().Truncate(time.Hour))
	for _, c := range t.Upkeep {
		if !newHour && (c.Urgent == nil || !c.Urgent(t.Ledger)) {
			continue
		}
		if err := c.Do(t.Ledger, t.Recipes); err != nil {
			t.warn("the upkeep of " + c.Name + " failed: " + err.Error())
		}
	}
}
