package invariant_test

import (
	"fmt"
	"time"

	"pgregory.net/rapid"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

func pick[T any](t *rapid.T, label string, options ...T) T {
	return rapid.SampledFrom(options).Draw(t, label)
}

func upTo(t *rapid.T, label string, limit time.Duration) time.Duration {
	return time.Duration(rapid.Int64Range(0, limit.Milliseconds()).Draw(t, label)) * time.Millisecond
}

// anyStart is on a plain day, or shortly before one of the zones changes its clocks.
func anyStart(t *rapid.T) time.Time {
	date, _ := time.Parse(time.DateOnly, pick(t, "date", "2027-01-01", "2027-03-13", "2027-04-02", "2027-10-01", "2027-11-06"))
	return date.Add(upTo(t, "start", 2*day))
}

func anySchedule(t *rapid.T) spec.Schedule {
	text := pick(t, "schedule", "* * * * *", "*/15 * * * *", "0 * * * *", "30 1 * * *", "0 2 * * *", "0 9 * * mon",
		"every 1m", "every 7m", "every 1h", "every 24h")
	s, err := spec.ParseSchedule(text, pick(t, "zone", "UTC", "America/New_York", "Australia/Lord_Howe"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func plainJob(s spec.Schedule, rule spec.Interruption) *spec.Job {
	return &spec.Job{
		Name: "sync", Enabled: true, Schedule: s, CatchUp: spec.Forever,
		IfInterrupted: rule, Phases: []spec.Phase{{IfInterrupted: rule}},
		Breaker: spec.Breaker{
			Failures: 10,
			Backoff:  []time.Duration{30 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute},
			Probes:   []time.Duration{time.Hour, 6 * time.Hour, day},
		},
	}
}

func anyScheduledJob(t *rapid.T) *spec.Job {
	j := plainJob(anySchedule(t), pick(t, "if_interrupted", spec.Skip, spec.Rerun, spec.Ask, spec.Hold))
	j.CatchUp = pick(t, "catch_up", spec.Forever, 0, 2*time.Hour)
	j.Jitter = pick(t, "jitter", 0, 45*time.Second, 10*time.Minute)
	return j
}

func anyJob(t *rapid.T) *spec.Job {
	j := anyScheduledJob(t)
	switch pick(t, "started by", "schedule", "schedule", "schedule", "after", "webhook") {
	case "after":
		j.Schedule, j.After = spec.Schedule{}, "upstream"
	case "webhook":
		j.Schedule, j.Trigger = spec.Schedule{}, &spec.Trigger{Webhook: &spec.Webhook{}}
	}
	j.When, j.Requires.Commands = spec.Command{Script: "online"}, []string{"tool"}
	j.Breaker.Failures = pick(t, "failures", 1, 3, 10)
	j.Breaker.KeepProbing = pick(t, "keep_probing", 0, 0, time.Hour)
	j.StaleAfter = pick(t, "stale_after", 0, 2*day)
	if !job.Cautious(j) {
		j.RetryOnFailure = pick(t, "retry_on_failure", 0, 2)
	}
	if limit := pick(t, "max_runs_per_day", 0, 0, 4); limit > 0 {
		j.Budget = &spec.Budget{MaxRunsPerDay: limit, MaxRetries: 1}
	}
	return j
}

// live makes up to n moves. Time passing is the likeliest, so that a few dozen cover weeks.
func (w *world) live(n int) {
	w.tick()
	moves := []func(){w.minutes, w.nextRuns, w.nextRuns, w.nextRuns, w.sleep, w.weather, w.weather, w.weather, w.jump, w.edit, w.command}
	for range rapid.IntRange(n/2, n).Draw(w.T, "moves") {
		moves[w.roll("move", len(moves))]()
	}
}

// roll is even, where rapid's own integers favour the ends of their range.
func (w *world) roll(label string, sides int) int {
	return int(rapid.Uint32().Draw(w.T, label) % uint32(sides))
}

// minutes is cron at work: a tick a little after each minute.
func (w *world) minutes() {
	for range 1 + w.roll("minutes", 6) {
		w.tickAt(w.now.Truncate(time.Minute).Add(time.Minute + upTo(w.T, "late", 3*time.Second)))
	}
}

func (w *world) nextRuns() {
	for range 1 + w.roll("runs", 5) {
		w.nextRun()
	}
}

// nextRun ticks at the time that status would give, and lets a short run end.
func (w *world) nextRun() {
	if w.job.Schedule.IsZero() {
		w.pass(upTo(w.T, "until the event", 8*time.Hour))
		w.offer()
	}
	if w.tick(); w.forecast != nil && !w.forecast.next.IsZero() {
		w.tickAt(w.forecast.next)
	}
	w.pass(time.Second)
}

func (w *world) offer() {
	e := run.Trigger{ID: fmt.Sprint(w.now.UnixMilli(), len(w.runs)), Source: run.Webhook, At: w.now}
	if w.job.After != "" {
		e.Source = run.After
	}
	w.forecast = nil
	w.step(func(r *job.Record) {
		if !r.Off && !w.gone && len(r.Triggers.Pending) < 5 {
			_ = r.Triggers.Offer(e) // a duplicate is dropped
		}
	})
}

func (w *world) sleep() {
	w.pass(upTo(w.T, "sleep", pick(w.T, "at most", 10*time.Minute, 8*time.Hour, week)))
	w.tick()
}

// weather changes what the job depends on.
func (w *world) weather() {
	w.forecast, w.offline, w.unmet, w.noSeat = nil, false, false, false
	switch w.roll("weather", 12) {
	case 0:
		w.offline = true
	case 1:
		w.unmet = true
	case 2:
		w.noSeat = true
	case 3:
		w.takes = pick(w.T, "takes", 200*time.Millisecond, 90*time.Second, 3*time.Hour)
	case 4:
		w.noHeal = w.roll("no heal", 3) == 1
	case 5:
		w.required++
		w.oracle.mayBeFixed()
	case 6, 7, 8:
		w.fate = fails
	default:
		w.fate = pick(w.T, "fate", succeeds, isLost, exits78, timesOut)
	}
}

func (w *world) jump() {
	by := pick(w.T, "jump", 3*time.Second, 10*time.Minute, 5*time.Hour, 3*day, 365*day)
	if rapid.Bool().Draw(w.T, "ahead") {
		w.now = w.now.Add(by)
	} else {
		w.now, w.forecast = w.now.Add(-by), nil
		w.oracle.rewound(by, w.step(nil).Breaker.Until)
	}
	w.tick()
}

func (w *world) edit() {
	j := *w.job
	w.job, w.forecast, w.gone = &j, nil, false
	switch w.roll("edit", 8) {
	case 0, 1:
		if !j.Schedule.IsZero() {
			j.Schedule = anySchedule(w.T)
		}
	case 2:
		j.Enabled = false
	case 3:
		j.RetryOnFailure = 0
	case 4:
		w.gone = true
		w.tick()
		return
	default:
		j.Enabled = true
	}
	w.edits++
	w.oracle.mayBeFixed()
	w.oracle.switched()
	w.tick()
}

func (w *world) command() {
	if w.forecast = nil; w.gone {
		return
	}
	o := &w.oracle
	switch pick(w.T, "command", "run", "probe", "enable", "enable", "disable", "cancel", "reconcile", "reconcile") {
	case "run":
		w.recoverLost()
		w.serve(run.Manual, w.step(nil))
	case "probe":
		w.recoverLost()
		w.serve(run.Probe, w.step(nil))
	case "enable":
		w.enable()
	case "disable":
		o.disabled = true
		o.switched()
		w.step(func(r *job.Record) { r.Disable(w.now) })
	case "cancel":
		w.step(func(r *job.Record) { r.Cancel(w.now) })
		if k := w.keeper; k != nil && k.fate != isLost {
			k.fate, k.left = isStopped, 0
			w.publish()
		}
	case "reconcile":
		if o.heldBy > 0 {
			w.step(func(r *job.Record) { r.Review(o.heldBy, run.Review{At: w.now, Resolution: run.NotFired}) })
			o.heldBy = 0
		}
	}
}

func (w *world) enable() {
	if !w.job.Enabled {
		return
	}
	w.step(func(r *job.Record) { r.Enable(w.now) })
	w.oracle.disabled = false
	w.oracle.switched()
	w.oracle.reset(w.now)
}
