package job

import (
	"errors"
	"testing"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

func TestWhatAnEndingMeans(t *testing.T) {
	type rules = []spec.Interruption
	killed := exit(137)
	killed.Signal = "KILL"
	for _, c := range []struct {
		name    string
		rules   rules
		outcome run.Outcome
		status  run.Status
		then    run.Reason
	}{
		{"skip, lost", rules{spec.Skip}, stopped(run.Lost), run.Failed, Backoff},
		{"rerun, lost", rules{spec.Rerun}, stopped(run.Lost), run.Failed, run.Reclaim},
		{"rerun, failed", rules{spec.Rerun}, exit(1), run.Failed, Backoff},
		{"rerun, timed out", rules{spec.Rerun}, stopped(run.WallLimit, false), run.Failed, Backoff},
		{"ask, lost", rules{spec.Ask}, stopped(run.Lost), run.NeedsYou, Backoff},
		{"ask, killed", rules{spec.Ask}, killed, run.NeedsYou, Backoff},
		{"ask, failed", rules{spec.Ask}, exit(1), run.Failed, Backoff},
		{"hold, failed", rules{spec.Hold}, exit(1), run.NeedsYou, IsHeld},
		{"hold, unproven", rules{spec.Hold}, stopped(run.Unverified, false), run.NeedsYou, IsHeld},
		{"hold, never started", rules{spec.Hold}, stopped(run.Exited), run.Failed, Backoff},
		{"hold, exit 78", rules{spec.Hold}, exit(78), run.NeedsSetup, IsNeedsSetup},
		{"hold, cancelled", rules{spec.Hold}, stopped(run.Stopped, false), run.Cancelled, NotDue},
		{"lost in a phase that may rerun", rules{spec.Rerun, spec.Hold}, stopped(run.Lost, false), run.Failed, run.Reclaim},
		{"lost between phases", rules{spec.Hold, spec.Hold}, stopped(run.Lost, true), run.Failed, run.Reclaim},
		{"lost in a phase that holds", rules{spec.Rerun, spec.Hold}, stopped(run.Lost, true, false), run.NeedsYou, IsHeld},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := tell(t, "@hourly", c.rules...)
			if s.run("03:00", run.Due, c.outcome); s.Last().Status != c.status {
				t.Errorf("the run is %s, want %s", s.Last().Status, c.status)
			}
			s.tick("03:01", c.then)
		})
	}
}

func TestOnlyTheLiveRunCanPublish(t *testing.T) {
	s := tell(t, "@hourly", spec.Rerun)
	s.run("03:00", run.Due, stopped(run.Lost))
	s.tick("03:01", run.Reclaim)
	for _, err := range []error{s.Progress(1, exit(0)), s.Finish(1, Ending{Outcome: exit(0)}, at("03:02"))} {
		if !errors.Is(err, ErrFenced) {
			t.Errorf("a late result gave %v", err)
		}
	}
}

func TestAReclaimThatIsLostAtOnceKeepsTheCompletedPhases(t *testing.T) {
	s := tell(t, "@hourly", spec.Hold, spec.Rerun)
	s.job.Budget = &spec.Budget{MaxRetries: 2, MaxRunsPerDay: 24}
	s.run("03:00", run.Due, stopped(run.Lost, true, false))
	s.run("03:01", run.Reclaim, stopped(run.Lost))
	if s.tick("03:02", run.Reclaim); s.Live.From != 1 {
		t.Errorf("it goes on from run %d, so the first phase would run again", s.Live.From)
	}
}

func TestAResetDoesNotCatchUpOnTheCooldown(t *testing.T) {
	s := tell(t, "@hourly", spec.Skip)
	s.tick("02:00", run.Due)
	s.end("02:30:20", exit(1)) // it cools until just after the slot at 04:00
	s.run("04:30", run.Manual, exit(0))
	s.tick("04:31", NotDue)

	s = tell(t, "", spec.Skip)
	s.upstreamSucceeds("02:00")
	s.run("02:00", run.Triggered, exit(1))
	s.upstreamSucceeds("03:00")
	s.run("04:30", run.Manual, exit(0))
	s.tick("04:31", NotDue)
}

func TestASuccessUpstreamDuringTheRunThatHealsIsFollowed(t *testing.T) {
	s := tell(t, "", spec.Skip)
	s.upstreamSucceeds("02:00")
	s.run("02:00", run.Triggered, exit(1))
	s.tick("02:10", run.Manual)
	s.upstreamSucceeds("02:11")
	s.end("02:12", exit(0))
	s.tick("02:13", run.Triggered)
}

func TestHealingWhileTheClockGoesBack(t *testing.T) {
	s := tell(t, "@hourly", spec.Skip)
	s.job.Breaker = spec.Breaker{Failures: 1}
	s.run("20:00", run.Due, exit(1))
	s.tick("23:30", run.Manual)
	s.end("02:30", exit(0))
	s.tick("03:00", run.Due)
}
