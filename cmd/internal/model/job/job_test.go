package job

import (
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// The tests here pin single rules. Package invariant simulates weeks of them together.

// A story is one job's record, moved by hand.
type story struct {
	*testing.T
	Record
	job    *spec.Job
	source string
}

func tell(t *testing.T, schedule string, rules ...spec.Interruption) *story {
	j := &spec.Job{Name: "sync", Enabled: true, CatchUp: spec.Forever, Breaker: spec.Breaker{
		Failures: 10, Backoff: []time.Duration{90 * time.Minute}, Probes: []time.Duration{6 * time.Hour},
	}}
	if schedule == "" {
		j.After = "upstream"
	} else {
		j.Schedule, _ = spec.ParseSchedule(schedule, "UTC")
	}
	for _, rule := range rules {
		j.Phases = append(j.Phases, spec.Phase{IfInterrupted: rule})
	}
	return &story{T: t, job: j, source: "v1"}
}

func at(clock string) time.Time {
	t, err := time.Parse(time.DateTime, "2027-01-04 "+(clock + ":00")[:8])
	if err != nil {
		panic(err)
	}
	return t
}

func (s *story) observe(now time.Time) {
	s.Observe(s.job, Facts{Fingerprint: Fingerprint{Source: s.source}}, now)
	s.At = now
}

// tick checks the decision at a time of day, and claims the run if there is one.
func (s *story) tick(clock string, want run.Reason) {
	s.Helper()
	now := at(clock)
	s.observe(now)
	s.Owe(s.job, now)
	d := Decide(s.job, &s.Record, now)
	if want == run.Manual {
		d = Command(s.job, &s.Record, want, now)
	}
	if d.Reason != want {
		s.Fatalf("at %s it decided %+v, want %s", clock, d, want)
	}
	if d.Run {
		s.Claim(s.job, d, run.Process{}, "", now)
	}
}

func (s *story) end(clock string, o run.Outcome) {
	s.Helper()
	if err := s.Finish(s.LastRun, Ending{Outcome: o, Fingerprint: Fingerprint{Source: s.source}}, at(clock)); err != nil {
		s.Fatal(err)
	}
	s.observe(at(clock))
}

func (s *story) run(clock string, want run.Reason, o run.Outcome) {
	s.Helper()
	s.tick(clock, want)
	s.end(clock, o)
}

func (s *story) upstreamSucceeds(clock string) {
	if err := s.Triggers.Offer(run.Trigger{ID: clock, Source: run.After, At: at(clock)}); err != nil {
		s.Fatal(err)
	}
}

func exit(code int) run.Outcome {
	if code == 0 {
		return run.Outcome{Stop: run.Exited, ExitCode: &code, Phases: []run.Phase{{Done: true}}}
	}
	return run.Outcome{Stop: run.Exited, ExitCode: &code, Error: "it failed", Phases: []run.Phase{{}}}
}

// stopped is a run that ended with its phases done or not.
func stopped(by run.Stop, done ...bool) run.Outcome {
	o := run.Outcome{Stop: by, Error: string(by)}
	for _, d := range done {
		o.Phases = append(o.Phases, run.Phase{Done: d})
	}
	return o
}
