package job

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

func TestTheLastThousandEventIDsAreRemembered(t *testing.T) {
	var triggers Triggers
	offer := func(id int) error {
		triggers.Pending = nil
		return triggers.Offer(run.Trigger{Source: run.Webhook, ID: strconv.Itoa(id)})
	}
	for id := range 1001 {
		if err := offer(id); err != nil {
			t.Fatal(err)
		}
	}
	if kept, forgotten := offer(1), offer(0); !errors.Is(kept, ErrDuplicate) || forgotten != nil {
		t.Errorf("the 1,000th latest gives %v, and the one before it %v", kept, forgotten)
	}
}

func TestTheLast32RangesOfSlotsAreRemembered(t *testing.T) {
	hourly, err := spec.ParseSchedule("0 * * * *", "UTC")
	if err != nil {
		t.Fatal(err)
	}
	c := calendar{Slots: &Slots{}, schedule: hourly}
	slot := func(n int) time.Time { return time.Date(2027, time.January, 4, 2*n, 0, 0, 0, time.UTC) }
	for n := range 33 {
		c.start(slot(n), slot(0))
	}
	if c.started(slot(1)) == nil || c.started(slot(0)) != nil {
		t.Errorf("it remembers %v", c.Started)
	}
}
