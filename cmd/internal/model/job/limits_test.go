package job

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state/breaker"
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

func TestARecordKeepsTwentyResultsAndTwentyFailuresOfAStreak(t *testing.T) {
	var r Record
	for n := 1; n <= 21; n++ {
		r.count(run.Run{N: n, Status: run.Failed, FinishedAt: at("03:00")}, breaker.Policy{Failures: 21})
	}
	if latest := r.Latest(); len(latest) != 20 || latest[0].N != 2 || len(r.Opened) != 20 || r.Needs(1) || !r.Needs(2) {
		t.Errorf("it shows %d results, and keeps the failures %v", len(latest), r.Opened)
	}
}

func TestWhenEachWaitEnds(t *testing.T) {
	began := at("03:00")
	unready := Record{Unready: "no key", Recent: []run.Run{{FinishedAt: began}}, Triggers: Triggers{Pending: []run.Trigger{{At: began}}}}
	for name, c := range map[string]struct {
		lasts time.Duration
		holds func(now time.Time) bool
	}{
		"a start counts":            {24*time.Hour - time.Minute, func(now time.Time) bool { return (&Record{Starts: []time.Time{began}}).StartsToday(now) == 1 }},
		"hosts may lack a recipe":   {5 * time.Minute, Definition{At: began}.Fresh},
		"events wait after exit 78": {time.Hour, unready.sparesBacklog},
		"a queued job is not waiting": {time.Hour, func(now time.Time) bool {
			return (&Record{QueuedAt: began}).state(tell(t, "@hourly", spec.Skip).job, now) != Waiting
		}},
		"a crontab may be unreadable": {10 * time.Minute, func(now time.Time) bool {
			r := Record{}
			r.FollowCron([]string{"here"}, "no answer", began)
			return !r.offInDoubt(now)
		}},
		"a clock is only uneven": {5*time.Second + time.Millisecond, func(now time.Time) bool { return !ClockWentBack(now, began) }},
	} {
		if end := began.Add(c.lasts); !c.holds(end.Add(-time.Millisecond)) || c.holds(end) {
			t.Errorf("it is not for %v that %s", c.lasts, name)
		}
	}
}

func TestAFirstFailureIsToldIfTheNextRunIsOverAnHourAway(t *testing.T) {
	s := tell(t, "0 3 * * *", spec.Skip)
	s.run("03:00", run.Due, exit(1))
	if now := at("02:00").AddDate(0, 0, 1); s.worthTelling(s.job, now) || !s.worthTelling(s.job, now.Add(-time.Second)) {
		t.Error("it is not")
	}
}

func TestASharedRecordIsRewoundOnlyIfOverAnHourAhead(t *testing.T) {
	written := at("03:00")
	for ahead, want := range map[time.Duration]bool{time.Hour: false, time.Hour + time.Second: true} {
		r := Record{At: written, Starts: []time.Time{written}}
		if r.rewind(written.Add(-ahead), true); r.Starts[0].Before(written) != want {
			t.Errorf("%v ahead, its start is moved to %v", ahead, r.Starts[0])
		}
	}
}
