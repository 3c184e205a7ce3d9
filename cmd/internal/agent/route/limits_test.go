package route

import (
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

func TestARetryWaitsFromOneSecondToEight(t *testing.T) {
	for asked, want := range map[time.Duration]time.Duration{0: time.Second, 8 * time.Second: 8 * time.Second, 9 * time.Second: 0} {
		if wait, again := retry(Try{Class: run.RateLimited, RetryAfter: asked}); again != (want > 0) || again && wait != want {
			t.Errorf("asked to wait %v, it waits %v and tries again: %t", asked, wait, again)
		}
	}
}

func TestARetryAfterIsHeededForADayAtMost(t *testing.T) {
	now, c := time.Date(2027, time.January, 4, 3, 0, 0, 0, time.UTC), Circuits{Models: map[string]Circuit{}}
	c.failed(spec.Route{Model: "m"}, Try{Class: run.RateLimited, RetryAfter: 25 * time.Hour}, false, now)
	if wait := c.Models["m"].Breaker.Until.Sub(now); wait != 24*time.Hour {
		t.Errorf("it waits %v", wait)
	}
}
