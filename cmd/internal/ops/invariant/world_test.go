package invariant_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/invariant"
	"github.com/walle/walle/spec"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	host = "sim"
)

// A world is one job on a simulated machine. It calls the rules in the order that
// the ledger, the tick and the keeper do, and tells its oracle all that happens.
type world struct {
	*rapid.T
	now    time.Time
	job    *spec.Job
	stored []byte    // the record without its results,
	recent []run.Run // which never change, and so go through JSON only once
	runs   []run.Run
	oracle oracle

	fate                           fate          // of the runs that start from now on
	takes                          time.Duration // and how long they last
	offline, unmet, noSeat, noHeal bool
	gone                           bool // the recipe
	edits, required                int  // versions of its source, and of the files it requires

	keeper   *keeper
	forecast *forecast
}

// A fate is how a run ends.
type fate string

const (
	succeeds  fate = "succeeds"
	fails     fate = "fails"
	timesOut  fate = "times out"
	exits78   fate = "exits 78"
	isLost    fate = "is lost"
	isStopped fate = "is cancelled"
)

func (f fate) outcome() run.Outcome {
	o := run.Outcome{Stop: run.Exited, Error: "it " + string(f), Phases: []run.Phase{{}}}
	switch f {
	case succeeds:
		o.Error, o.ExitCode, o.Phases[0].Done = "", new(0), true
	case fails:
		o.ExitCode = new(1)
	case exits78:
		o.ExitCode = new(78)
	case timesOut:
		o.Stop = run.WallLimit
	case isLost:
		o.Stop, o.Phases = run.Lost, nil
	case isStopped:
		o.Stop = run.Stopped
	}
	return o
}

// A keeper holds the live run. One whose fate is isLost is dead once no time is left.
type keeper struct {
	fate  fate
	left  time.Duration
	edits int // the version of the recipe that it has
}

func newWorld(t *rapid.T, j *spec.Job, now time.Time) *world {
	t.Logf("recipe: %s", encode(j))
	w := &world{T: t, now: now, job: j, stored: []byte("{}"), fate: succeeds, takes: 200 * time.Millisecond}
	w.oracle = newOracle(w)
	return w
}

func encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

func decode[T any](data []byte) (v T) {
	if err := json.Unmarshal(data, &v); err != nil {
		panic(err)
	}
	return v
}

func withoutResults(r job.Record) []byte {
	r.Recent = nil
	return encode(r)
}

func (w *world) record() job.Record {
	r := decode[job.Record](w.stored)
	r.Recent = slices.Clone(w.recent)
	return r
}

func (w *world) must(ok bool, format string, args ...any) {
	if !ok {
		w.Helper()
		w.Fatalf("at %s: %s\nrecord: %s", w.now.Format(time.RFC3339Nano), fmt.Sprintf(format, args...), w.stored)
	}
}

// write commits a change, and hands on its events.
func (w *world) write(change func(*job.Record)) job.Record {
	r := w.record()
	change(&r)
	if bytes.Equal(withoutResults(r), w.stored) {
		return r
	}
	if w.now.After(r.At) {
		r.At = w.now
	}
	w.oracle.heard(r.Events)
	r.Events = nil
	w.stored, w.recent = withoutResults(r), slices.Clone(r.Recent)
	w.must(len(w.stored) < 8<<10 && len(w.recent) <= 2*job.RecentRuns, "the record has grown to %d results", len(w.recent))
	return r
}

// step is write between two observations, with the invariants checked after it.
func (w *world) step(change func(*job.Record)) job.Record {
	return w.write(func(r *job.Record) {
		if w.observe(r); change != nil {
			change(r)
			w.observe(r)
		}
		once := withoutResults(*r)
		w.observe(r)
		w.must(bytes.Equal(once, withoutResults(*r)), "observing twice made\n%s\ninto\n%s", once, withoutResults(*r))
		found := invariant.Record(w.recipe(), r, w.oracle.remembered(), w.now)
		w.must(len(found) == 0, "%v", found)
	})
}

func (w *world) recipe() *spec.Job {
	if w.gone {
		return nil
	}
	return w.job
}

func (w *world) fingerprint() job.Fingerprint {
	return job.Fingerprint{Source: fmt.Sprint("v", w.edits), Required: fmt.Sprint("v", w.required)}
}

func (w *world) observe(r *job.Record) {
	facts := job.Facts{Host: host, HealOff: w.noHeal}
	if r.Breaker.Failures > 0 {
		facts.Fingerprint = w.fingerprint()
	}
	r.Observe(w.recipe(), facts, w.now)
}

// pass lets time go by without a tick.
func (w *world) pass(d time.Duration) {
	if k := w.keeper; k != nil {
		spent := min(d, k.left)
		w.now, d, k.left = w.now.Add(spent), d-spent, k.left-spent
		if k.left == 0 && k.fate != isLost {
			w.publish()
		}
	}
	w.now = w.now.Add(d)
}

func (w *world) tickAt(at time.Time) {
	w.pass(max(0, at.Sub(w.now)))
	w.tick()
}

func (w *world) tick() {
	w.recoverLost()
	before, runs := w.stored, len(w.runs)
	r := w.step(nil)
	if !w.gone {
		if job.Decide(w.job, &r, w.now).Run || r.NeedsCheck(w.job, w.now).Any() {
			r = w.serve("", r)
		}
		w.forecast.check(w, r, !bytes.Equal(before, w.stored), len(w.runs) > runs)
		w.forecast = foresee(w, r)
	}
}

func (w *world) recoverLost() {
	if k := w.keeper; k != nil && k.fate == isLost && k.left == 0 {
		w.step(nil)
		k.edits = w.edits // the tick has the recipe as it is now
		w.publish()
	}
}

// serve is a keeper's shift, for a tick or for a person's command.
func (w *world) serve(command run.Reason, seen job.Record) job.Record {
	checks := seen.NeedsCheck(w.job, w.now)
	if command != "" && seen.BarsCommand(w.job, command) == "" {
		checks = job.AllChecks(w.job)
	}
	obstacle := w.obstacle(checks)
	var d job.Decision
	r := w.write(func(r *job.Record) {
		if command == "" {
			r.Owe(w.job, w.now)
		}
		if checks.Any() && !r.Off {
			r.Check(w.job, obstacle, w.now)
		}
		if command == "" {
			d = job.Decide(w.job, r, w.now)
		} else if obstacle == nil {
			d = job.Command(w.job, r, command, w.now)
		}
		switch {
		case d.Run && w.noSeat && command == "":
			r.Queue(w.job, w.now, w.now)
			w.oracle.kept = true
		case d.Run:
			r.Synced = max(r.Synced, r.LastRun-r.LastRun%job.RecentRuns)
			r.Claim(w.job, d, run.Process{}, "", w.now)
		}
	})
	if r.Live != nil && r.LastRun > seen.LastRun {
		w.Logf("%s: run %d starts: %s %s", w.now.Format(time.RFC3339Nano), r.Live.N, d.Reason, encode(d.Work))
		w.oracle.started(r.Live.Run, command != "")
		w.runs = append(w.runs, r.Live.Run)
		w.keeper = &keeper{w.fate, w.takes, w.edits}
	}
	return r
}

func (w *world) obstacle(checks job.Checks) *job.Obstacle {
	var found *job.Obstacle
	if checks.Requires && w.unmet {
		found = &job.Obstacle{State: job.NeedsSetup, Detail: "no such command"}
	} else if checks.When && w.offline {
		found = &job.Obstacle{State: job.Waiting, Detail: "offline"}
	}
	if checks.Any() {
		w.oracle.checked(found)
	}
	return found
}

func (w *world) publish() {
	k, n := w.keeper, len(w.runs)
	end := job.Ending{Outcome: k.fate.outcome()}
	if end.Error != "" {
		end.Fingerprint = job.Fingerprint{Source: fmt.Sprint("v", k.edits), Required: w.fingerprint().Required}
	}
	w.keeper, w.forecast = nil, nil
	r := w.write(func(r *job.Record) {
		w.must(r.Finish(n, end, w.now) == nil, "the result of run %d was refused", n)
		r.Recent[len(r.Recent)-1] = decode[run.Run](encode(r.Last()))
	})
	w.runs[n-1] = r.Last()
	w.Logf("%s: run %d %s: %s", w.now.Format(time.RFC3339Nano), n, k.fate, r.Last().Status)
	w.oracle.finished(r, k.edits != w.edits)
	if k.edits == w.edits && !w.gone {
		w.step(nil)
		w.oracle.checkTold()
	}
}
