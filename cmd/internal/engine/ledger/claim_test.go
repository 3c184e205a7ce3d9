package ledger

import (
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
)

// A keeper publishes again when the answer to its write was lost.
func TestAResultCanBePublishedTwice(t *testing.T) {
	for name, outcome := range map[string]run.Outcome{
		"a failure":           {Stop: run.Exited, Error: "exit code 1"},
		"a denied call":       {Stop: run.Exited, Agent: &run.Agent{Escalations: []string{"reboot"}}},
		"lost, and cancelled": {Stop: run.Lost, Error: "its keeper died"},
	} {
		l := Open(t.TempDir(), 0)
		tenure, err := l.Take(Subject{Name: "job"})
		if err != nil {
			t.Fatal(err)
		}
		defer tenure.Release()
		live := job.Live{Run: run.Run{Job: "job", N: 1, Status: run.Running}, Cancel: outcome.Stop == run.Lost}
		if _, err := l.Edit("job", func(r *job.Record, _ time.Time) error { r.Live = new(live); return nil }); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if r, err := tenure.Publish(live, job.Ending{Outcome: outcome}); err != nil || len(r.Recent) != 1 {
				t.Errorf("%s: %d results, and %v", name, len(r.Recent), err)
			}
		}
		if _, err := tenure.Publish(live, job.Ending{Outcome: run.Outcome{Stop: run.Exited, Error: "another"}}); !Fenced(err) {
			t.Errorf("%s, then another result: %v", name, err)
		}
	}
}
