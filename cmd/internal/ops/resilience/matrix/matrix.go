// Package matrix puts the running binary through each failure that walle
// promises to survive. Every scenario has a lab of its own, and must reach
// nothing outside it: no network, setting, or process that it did not start.
package matrix

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/ops/resilience/lab"
)

const day = 24 * time.Hour

// A Scenario is one failure, and what must hold in spite of it.
type Scenario struct {
	Name    string `json:"name"`
	Promise string `json:"promise"`
	play    func(*trial)
}

// Scenarios returns every scenario.
func Scenarios() []Scenario {
	return []Scenario{
		{"notification_disconnect", "retries are bounded, a dead letter waits for a person, and the rest drain on reconnect", notificationDisconnect},
		{"automation_restart_lease", "when keepers are killed, repeatable work is reclaimed and other work parked; a stale owner is fenced", automationRestartLease},
		{"corrupt_durable_request", "truncated, empty and NUL-filled records are parked before any claim", corruptDurableRequest},
		{"disk_full", "the old record survives, nothing runs unrecorded, and a finished run keeps its result", diskFull},
		{"extension_tamper", "a script or a pack that changed after acceptance is refused by its digest", extensionTamper},
		{"owned_process_kill", "a child that ignores INT and TERM and forks away is ended, and a bystander is not", ownedProcessKill},
		{"breaker_cycle", "a breaker opens, rests, and then heals or asks for a person", breakerCycle},
		{"tick_race", "20 ticks at once make one run", tickRace},
		{"clock_jump", "a clock that jumps either way neither repeats work nor silences a job", clockJump},
		{"provider_outage", "jobs fall back with one alert, skip an open route, wait when all are open, and heal on one probe", providerOutage},
		{"worker_death", "the next model takes over from a killed worker or keeper, and repeats nothing that must not repeat", workerDeath},
		{"update_disk_full_rollback", "a full disk keeps the last update's journal, and a binary that does not start is rolled back, even after a crash", updateDiskFullRollback},
		{"crash_sweep", "a kill or an error at any durable step repeats no work and loses no alert", crashSweep},
	}
}

// Options say what to run, and where.
type Options struct {
	Only     []string // names of scenarios; none for all
	Dir      string   // where to make the matrix's own folder; "" for the temp folder
	Version  string
	Progress func(line string) // never called twice at once
}

// A trial is one scenario being played.
type trial struct {
	*lab.Lab
	progress    func(line string)
	crashPoints int
}

// Run plays the scenarios, all at once. It leaves nothing behind but the folders
// of those that fail. An error means that there is no verdict.
func Run(ctx context.Context, o Options) (Report, error) {
	dir, err := os.MkdirTemp(o.Dir, "walle-matrix-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return Report{}, fmt.Errorf("cannot make a folder for the matrix: %w; set TMPDIR to one that you can write", err)
	}
	var mu sync.Mutex
	progress := func(line string) {
		mu.Lock()
		defer mu.Unlock()
		o.Progress(line)
	}

	began := time.Now()
	chosen := slices.DeleteFunc(Scenarios(), func(s Scenario) bool { return len(o.Only) > 0 && !slices.Contains(o.Only, s.Name) })
	results := make([]Result, len(chosen))
	var all sync.WaitGroup
	for i, s := range chosen {
		all.Go(func() { results[i] = s.run(ctx, filepath.Join(dir, s.Name), progress) })
	}
	if all.Wait(); ctx.Err() != nil {
		_ = os.RemoveAll(dir) // what was cut short is evidence of nothing
		return Report{}, context.Cause(ctx)
	}
	_ = os.Remove(dir) // which fails if it holds evidence
	return report(o.Version, began, results), nil
}

func (s Scenario) run(ctx context.Context, dir string, progress func(string)) Result {
	began := time.Now()
	t := &trial{Lab: lab.Open(ctx, dir), progress: progress}
	s.play(t)
	t.Settle()
	t.ExpectInvariants()
	t.Close()
	t.Remove()

	r := Result{Name: s.Name, Status: Pass, DurationMS: time.Since(began).Milliseconds(), Detail: s.Promise, crashPoints: t.crashPoints}
	if err := t.Err(); err != nil {
		r.Status, r.Detail, r.Evidence = Fail, err.Error(), &dir
	}
	if ctx.Err() == nil {
		progress(fmt.Sprintf("%s: %s", r.Name, r.Status))
	}
	return r
}
