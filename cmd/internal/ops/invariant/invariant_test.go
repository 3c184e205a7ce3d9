package invariant_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/invariant"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
	"github.com/walle/walle/state/breaker"
)

const (
	holds  = 0                 // in place of an invariant's number
	secret = `fake-7Q&x"91abc` // which JSON escapes
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, found []invariant.Violation, want int) {
	t.Helper()
	wrong := func(v invariant.Violation) bool { return v.Invariant != want || strings.Contains(v.String(), secret) }
	if slices.ContainsFunc(found, wrong) || want != holds && len(found) == 0 {
		t.Errorf("found %v, want invariant %d", found, want)
	}
}

func TestEachCheckOfARecordCanFail(t *testing.T) {
	now := time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC)
	hourly, err := spec.ParseSchedule("@hourly", "UTC")
	must(t, err)
	slot, hook := run.Work{Slot: now}, run.Work{Trigger: &run.Trigger{ID: secret}}
	twice := func(work run.Work, first run.Status, why run.Reason) []run.Run {
		return []run.Run{{N: 1, Work: work, Status: first}, {N: 2, Work: work, Reason: why, Status: run.Failed}}
	}
	stopped := breaker.Breaker{Failures: 13, OpenedAt: now}
	for _, c := range []struct {
		name   string
		record job.Record
		runs   []run.Run
		want   int
	}{
		{"a slot starts twice", job.Record{}, twice(slot, run.Failed, run.Due), invariant.OneRun},
		{"an event starts twice", job.Record{}, twice(hook, run.Succeeded, run.Triggered), invariant.OneRun},
		{"two runs are live", job.Record{Live: &job.Live{Run: run.Run{N: 2}}}, []run.Run{{N: 1, Status: run.Running}}, invariant.OneRun},
		{"a run was not claimed", job.Record{}, []run.Run{{N: 3}}, invariant.DurableFirst},
		{"a success is retried", job.Record{}, twice(slot, run.Succeeded, run.Retry), invariant.NoRepeat},
		{"a doubt is reclaimed", job.Record{}, twice(slot, run.NeedsYou, run.Reclaim), invariant.NoRepeat},
		{"a doubt is rerun by a person", job.Record{}, twice(slot, run.NeedsYou, run.Manual), holds},
		{"a failure is retried", job.Record{}, twice(slot, run.Failed, run.Retry), holds},
		{"a run has two results", job.Record{}, []run.Run{{N: 1}, {N: 1}}, invariant.Fenced},
		{"nobody holds the probe", job.Record{Breaker: breaker.Breaker{Prober: "sync.2"}}, nil, invariant.NoSilence},
		{"it is unaccepted in silence", job.Record{Unaccepted: "edited"}, nil, invariant.NoSilence},
		{"it is held in silence", job.Record{Hold: &job.Hold{N: 2, Reviewed: true}}, nil, invariant.NoSilence},
		{"it stopped in silence", job.Record{Breaker: stopped}, nil, invariant.NoSilence},
		{"it stopped and said so", job.Record{Breaker: stopped, Board: event.Board{Raised: map[string]event.Condition{"x": {Inbox: true}}}}, nil, holds},
		{"it is disabled", job.Record{Breaker: stopped, Disabled: true}, nil, holds},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.record.LastRun = 2
			expect(t, invariant.Record(plainJob(hourly, spec.Skip), &c.record, c.runs, now), c.want)
		})
	}
}

// troubledSite has one job, which needs setup, and whose one run needs a person.
func troubledSite(t *testing.T) *site.Site {
	recipes := t.TempDir()
	must(t, os.WriteFile(filepath.Join(recipes, "pay.yaml"), []byte("run: ./pay\nif_interrupted: ask\nrequires: {commands: [bank]}\nenv: {TOKEN: "+secret+"}\n"), 0o600))
	s, err := site.Open(recipes, t.TempDir(), 0)
	must(t, err)
	j := s.Set.Job("pay")
	r, err := s.Step(ledger.About(j), func(r *job.Record, now time.Time) error {
		r.Claim(j, job.Command(j, r, run.Manual, now), run.Process{}, "", now)
		defer r.Check(j, &job.Obstacle{State: job.NeedsSetup, Detail: "no bank"}, now)
		return r.Finish(1, job.Ending{Outcome: isLost.outcome()}, now)
	})
	must(t, err)
	must(t, s.Settle(r, 100))
	return s
}

func TestEachCheckOfASiteCanFail(t *testing.T) {
	type damage = func(*site.Site) error
	overwrite := func(name, text string) damage {
		return func(s *site.Site) error {
			path := filepath.Join(s.Store.Dir(), name)
			must(t, os.MkdirAll(filepath.Dir(path), 0o700))
			return os.WriteFile(path, []byte(text), 0o600)
		}
	}
	remove := func(key string) damage { return func(s *site.Site) error { return s.Store.Delete(key) } }
	for _, c := range []struct {
		name   string
		damage damage
		want   int
	}{
		{"nothing", func(*site.Site) error { return nil }, holds},
		{"a run that was not claimed", overwrite("runs/pay/2/output.log", "paid"), invariant.DurableFirst},
		{"an empty job record", overwrite("jobs/pay.json", ""), invariant.Readable},
		{"a result of NULs", overwrite("runs/pay/1/run.json", "\x00\x00"), invariant.Readable},
		{"a cut inbox item", overwrite("inbox/pay.1.json", "{"), invariant.Readable},
		{"a cut alert", overwrite("outbox/pay.x-1.json", "{"), invariant.Readable},
		{"two results", func(s *site.Site) error {
			return state.Draft(s.Store, "runs/pay/1/run", run.Run{Job: "pay", N: 1, Status: run.Succeeded})
		}, invariant.Fenced},
		{"a lost incident", remove("inbox/pay.1"), invariant.NoLostAlert},
		{"a lost condition", remove("inbox/pay.needs_setup"), invariant.NoLostAlert},
		{"a secret in a log", overwrite("runs/pay/1/output.log", "+ pay "+secret), invariant.NoSecrets},
		{"a secret in the record", func(s *site.Site) error {
			_, err := s.Edit("pay", func(r *job.Record, _ time.Time) error { r.Unready = secret; return nil })
			return err
		}, invariant.NoSecrets},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := troubledSite(t)
			must(t, c.damage(s))
			expect(t, invariant.Check(s, invariant.Everything), c.want)
		})
	}
}
