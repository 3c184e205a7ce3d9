package job

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

func TestCatchUp(t *testing.T) {
	for window, want := range map[time.Duration]run.Reason{spec.Forever: run.Due, 30 * time.Minute: run.Due, 29 * time.Minute: NotDue, 0: NotDue} {
		s := tell(t, "@hourly", spec.Skip)
		s.job.CatchUp = window
		s.run("01:00", run.Due, exit(0))
		if s.tick("09:30", want); want == run.Due && (!s.Live.Slot.Equal(at("09:00")) || s.Live.Missed != 7) {
			t.Errorf("it serves %v and stands in for %d", s.Live.Slot, s.Live.Missed)
		}
	}
}

func TestASlotStaysOwedWhileItWaits(t *testing.T) {
	s := tell(t, "0 3 * * *", spec.Skip)
	s.job.CatchUp, s.job.When = 0, spec.Command{Script: "online"}
	s.observe(at("03:00"))
	s.Check(s.job, &Obstacle{State: Waiting}, at("03:00"))
	s.tick("09:00", IsWaiting)
	s.Check(s.job, nil, at("09:00"))
	s.tick("09:01", run.Due)
}

func TestARetryLeavesNoSlotOwed(t *testing.T) {
	s := tell(t, "0 */2 * * *", spec.Skip)
	s.job.CatchUp, s.job.RetryOnFailure = 0, 1
	s.run("02:00", run.Due, exit(1))
	s.tick("03:30", run.Retry)
	s.end("05:00", exit(78))
	s.tick("05:01", IsNeedsSetup)
}

func TestARetryNeedsTheRecipeAsItIsNow(t *testing.T) {
	s := tell(t, "0 3 * * *", spec.Skip)
	s.job.RetryOnFailure = 1
	s.run("03:00", run.Due, exit(1))
	s.job.RetryOnFailure, s.source = 0, "v2"
	s.tick("03:05", Backoff)
	s.tick("09:00", NotDue)
}

func TestAFixEarnsOneProbe(t *testing.T) {
	s := tell(t, "0 3 * * *", spec.Rerun)
	s.run("03:00", run.Due, exit(1))
	s.source = "v2"
	s.run("03:05", run.Probe, exit(1))
	s.tick("03:06", Backoff)
}

func TestAFixedJobThatIsNotRepeatableWaitsForASlot(t *testing.T) {
	s := tell(t, "@hourly", spec.Skip)
	s.run("03:00", run.Due, exit(1))
	s.source = "v2"
	if s.tick("03:05", Backoff); !s.NextRun(s.job, at("03:05")).Equal(at("04:00")) {
		t.Errorf("its next run is at %v", s.NextRun(s.job, at("03:05")))
	}
	s.source = "v3" // a second edit does not take that slot away
	s.tick("04:10", run.Probe)
}

func TestARunsOwnChangesAreNoFix(t *testing.T) {
	for _, o := range []run.Outcome{exit(1), exit(78), stopped(run.Stopped, false)} {
		s := tell(t, "* * * * *", spec.Skip)
		s.run("03:00", run.Due, exit(1))
		s.source = "v2"
		s.tick("03:05", run.Probe)
		s.source = "v3"
		if s.end("03:05", o); Decide(s.job, &s.Record, at("03:06")).Run {
			t.Errorf("a run that is %s earned itself a probe", s.Last().Status)
		}
	}
}

func TestAFlappingCheckEarnsAProbeHourly(t *testing.T) {
	s := tell(t, "* * * * *", spec.Skip)
	s.job.Breaker.Failures, s.job.When = 1, spec.Command{Script: "online"}
	s.run("03:00", run.Due, exit(1))
	flap := func(clock string) {
		s.Check(s.job, &Obstacle{State: Waiting}, at(clock))
		s.Check(s.job, nil, at(clock))
	}
	flap("03:10")
	s.run("03:10", run.Probe, exit(1))
	flap("03:20")
	s.tick("04:09", AutoDisabled)
	s.run("04:10", run.Probe, exit(1))
	s.tick("06:00", AutoDisabled)
}

func TestAJobWakesToBeRefusedByItsBudget(t *testing.T) {
	s := tell(t, "0 3 * * *", spec.Skip)
	s.job.Budget = &spec.Budget{MaxRunsPerDay: 1}
	s.run("01:00", run.Manual, exit(0))
	if wake := s.Wake(s.job, at("01:00")); !wake.Equal(at("03:00")) {
		t.Errorf("it sleeps until %v", wake)
	}
	s.tick("03:00", OverBudget)
}

func TestOffer(t *testing.T) {
	var q Triggers
	offer := func(i int) error { return q.Offer(run.Trigger{ID: strconv.Itoa(i), Source: run.Webhook}) }
	for i := range 100 {
		if err := offer(i); err != nil {
			t.Fatal(err)
		}
	}
	if err := offer(100); !errors.Is(err, ErrBacklog) {
		t.Errorf("one too many gave %v", err)
	}
	q.take("0")
	if served, refused := offer(0), offer(100); !errors.Is(served, ErrDuplicate) || refused != nil {
		t.Errorf("sending again gave %v for one that was served, and %v for one that was refused", served, refused)
	}
}

func TestEachRisingEdgeIsAnEvent(t *testing.T) {
	for _, c := range []struct {
		watch        spec.Watch
		looks, edges string // a look is the mark that it finds, or a space if the predicate does not hold
	}{
		{spec.Watch{}, "aa  a ab", "^   ^ ^^"},
		{spec.Watch{Changed: true}, "aabba", "  ^ ^"},
	} {
		s := tell(t, "", spec.Skip)
		s.job.After, s.job.Trigger = "", &spec.Trigger{File: &c.watch}
		for i, mark := range c.looks {
			if _, rising := s.Saw(s.job, mark != ' ', string(mark), at("03:00")); rising != (c.edges[i] == '^') {
				t.Errorf("look %d of %q: rising is %t", i+1, c.looks, rising)
			}
		}
	}
}
