package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/state"
	"github.com/walle/walle/state/breaker"
)

func atNoon(c *Config) {
	c.Source.Clock = clock.StartingAt(time.Date(2027, 1, 4, 12, 0, 30, 0, time.UTC))
}

// seed gives a job a history of successes, a step apart, and then changes its record.
func (r *rig) seed(name string, runs int, step time.Duration, change func(*job.Record, time.Time)) {
	s := r.site()
	_, err := s.Step(ledger.About(s.Set.Job(name)), func(record *job.Record, now time.Time) error {
		for n := 1; n <= runs; n++ {
			at := now.Add(-time.Duration(runs-n)*step - time.Second)
			past := run.Run{Job: name, N: n, Status: run.Succeeded, StartedAt: at, FinishedAt: at}
			r.check(state.Draft(s.Store, fmt.Sprintf("runs/%s/%d/run", name, n), past))
			record.Recent = append(record.Latest(), past)
			record.LastRun, record.Synced, record.Lifetime.OK, record.LastSuccess = n, n, n, job.Mark{N: n, At: at}
		}
		if change != nil {
			change(record, now)
		}
		return nil
	})
	r.check(err)
}

func TestOverview(t *testing.T) {
	t.Parallel()
	const hourly = "schedule: '0 * * * *'\n" + okJob
	r := newRig(t, map[string]string{
		"fine.yaml": hourly, "healed.yaml": hourly, "off.yaml": hourly + "enabled: false\n", "typo.yaml": "rnu: x\n",
		"down.yaml":     "schedule: every 1m\nrun: echo no route to host; exit 1\nbreaker: {failures: 1}\nif_interrupted: rerun\n",
		"settings.yaml": "kind: Settings\nchannels: {log: {command: cat}, phone: {url_env: NOT_SET_ANYWHERE}}\n",
	}, atNoon)
	r.seed("fine", 1, 0, nil)
	r.seed("healed", 1, 0, func(record *job.Record, now time.Time) { record.Breaker = breaker.Breaker{HealedAt: now} })
	r.runToEnd("down")

	v := decoded[view.Overview](r.get("/api/overview"))
	var got []string
	for _, j := range v.Jobs {
		got = append(got, j.Name+" "+string(j.Group))
	}
	if want := []string{"typo needs_you", "down recovering", "healed healthy", "fine healthy", "off off"}; !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	if down := v.Jobs[1]; !strings.HasPrefix(down.Chip, "probe 1/3 in ") || view.Or(down.Gist) != "exit code 1: no route to host" {
		t.Errorf("the chip is %q and the note %q", down.Chip, view.Or(down.Gist))
	}
	if len(v.Heals) != 1 || v.Heals[0].Job != "healed" {
		t.Errorf("heals: %+v", v.Heals)
	}
	if c := v.Connected; c.Ticks.Status != "never" || c.Channels[0].Status != "ok" || c.Channels[1].Status != "unusable" || len(c.Providers) != 0 {
		t.Errorf("connected: %+v", c)
	}
	for i, want := range []string{"stopped", "alive"} {
		_, err := ledger.Open(r.Source.State, clock.StartingAt(v.At.Add(time.Duration(i-1)*time.Hour))).Ticked(ledger.Tick{})
		r.check(err)
		r.get("/api/overview").is(http.StatusOK, `"ticks":{"status":"`+want)
	}
}

func TestTheTimelineIsBounded(t *testing.T) {
	t.Parallel()
	files := map[string]string{"often.yaml": "schedule: '* * * * *'\n" + okJob, "hourly.yaml": "schedule: '0 * * * *'\n" + okJob, "manual.yaml": okJob}
	for i := range view.TimelineLanes {
		files[fmt.Sprint("daily", i, ".yaml")] = "schedule: '@daily'\n" + okJob
	}
	r := newRig(t, files, atNoon)
	r.seed("often", view.LaneRuns+5, time.Minute, nil)
	r.seed("hourly", 40, time.Hour, nil)

	if all := decoded[view.Timeline](r.get("/api/timeline")); len(all.Lanes) != view.TimelineLanes || all.More != 2 || all.Lanes[0].Job != "hourly" {
		t.Errorf("%d lanes from %s, and %d more", len(all.Lanes), all.Lanes[0].Job, all.More)
	}
	hourly := decoded[view.Timeline](r.get("/api/timeline?job=hourly")).Lanes[0]
	if len(hourly.Past) != 24 || hourly.Past[0].ID != "hourly.17" || hourly.PastCut || hourly.ComingCut || hourly.Coming[len(hourly.Coming)-1].Day() != 5 {
		t.Errorf("hourly: %+v", hourly)
	}
	often := decoded[view.Timeline](r.get("/api/timeline?job=often")).Lanes[0]
	if len(often.Past) != view.LaneRuns || len(often.Coming) != view.LaneRuns || !often.PastCut || !often.ComingCut {
		t.Errorf("often: %+v", often)
	}
}

func BenchmarkThousandJobs(b *testing.B) {
	files := map[string]string{}
	for i := range 1000 {
		files[fmt.Sprint("job", i, ".yaml")] = "schedule: every 15m\n" + okJob
	}
	r := newRig(b, files)
	time.Sleep(2 * time.Second) // until the recipes' stamps are trusted
	for i := range 1000 {
		r.seed(fmt.Sprint("job", i), job.RecentRuns, 15*time.Minute, nil)
	}
	for _, path := range []string{"overview", "timeline", "jobs/job1", "runs/job1.1/log"} {
		b.Run(path, func(b *testing.B) {
			for b.Loop() {
				r.get("/api/" + path).is(http.StatusOK)
			}
		})
	}
}
