package tick

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/walle/walle/cmd/internal/engine/catalog"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/spec"
)

// busyFor dispatches work that never ends, and is told to stop after a while.
// It returns when the alerts were sent, and how long it went on once told.
func busyFor(t *testing.T, stopAfter time.Duration) (sent []time.Duration, stayed time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithTimeout(t.Context(), stopAfter)
		defer stop()
		busy := &tick{began: time.Now(), catalog: &catalog.Catalog{Set: &spec.Set{}}}
		busy.Ledger = ledger.Open(t.TempDir(), 0)
		busy.Alerts = func([]event.Notice) error {
			sent = append(sent, time.Since(busy.began))
			return nil
		}
		work := make(chan finding)
		defer close(work)
		busy.dispatch(ctx, nil, []<-chan finding{work})
		stayed = time.Since(busy.began) - stopAfter
	})
	return sent, stayed
}

func TestABusyTickSendsItsAlertsEveryTwentySeconds(t *testing.T) {
	if sent, _ := busyFor(t, 45*time.Second); !slices.Equal(sent, []time.Duration{20 * time.Second, 40 * time.Second}) {
		t.Errorf("it sent them after %v", sent)
	}
}

func TestATickThatIsToldToStopWaitsThreeSeconds(t *testing.T) {
	if _, stayed := busyFor(t, time.Second); stayed != 3*time.Second {
		t.Errorf("it waited %v", stayed)
	}
}

func TestALoopAsksForTheFleetAgainAfterFiveSeconds(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		var wait time.Duration
		barred := &tick{began: time.Now()}
		barred.Ledger = ledger.Open(t.TempDir(), 0)
		barred.Ledger.Fleet = &ledger.Membership{}
		barred.Plan = func(at time.Time) { wait = time.Until(at) }
		if barred.standDown(t.Context(), errors.New("etcd is out of reach")); wait != 5*time.Second {
			t.Errorf("it asks again after %v", wait)
		}
	})
}
