package install

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
)

func TestTheTurnOfAMinuteIsWaitedOutForUpToEightSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for second, want := range map[int]time.Duration{54: 0, 55: 8 * time.Second, 2: time.Second, 3: 0} {
			began := time.Now()
			AvoidTurnOfMinute(t.Context(), clock.StartingAt(time.Date(2027, time.January, 4, 3, 0, second, 0, time.UTC)))
			if waited := time.Since(began); waited != want {
				t.Errorf("at second %d it waits %v, want %v", second, waited, want)
			}
		}
	})
}
