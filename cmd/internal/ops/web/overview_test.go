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
	"github.com/walle/walle/spec"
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
	if down := v.Jobs[1]; !strings.HasPrefix(down.Chip, "probe 1/3 in ") || view.Or(down.Gist) != "has never succeeded: exit code 1: no route to host" {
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

func TestTheOverviewIsBoundedAndSearchesEveryJob(t *testing.T) {
	t.Parallel()
	var all strings.Builder
	for i := range defaultLimit + 2 {
		fmt.Fprintf(&all, "---\n{name: job%02d, description: Number %[1]d, run: exit 0}\n", i)
	}
	r := newRig(t, map[string]string{"all.yaml": all.String(), "ship.yaml": "kind: Automation\n" + okJob, "typo.yaml": "rnu: x\n", "budget.yaml": "kind: Budget\nnope: 1\n"})
	listed := func(query string) (names []string) {
		for _, j := range decoded[view.Overview](r.get("/api/overview?" + query)).Jobs {
			names = append(names, j.Name)
		}
		return names
	}
	for query, want := range map[string][]string{
		"limit=0": nil, "limit=1": {"typo", "job00"}, "limit=1&group=healthy": {"job00"}, "q=NUMBER+51": {"job51"}, "kind=Automation": {"ship"}, "q=unaccepted": {"ship"},
	} {
		if got := listed(query); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
	if got := len(listed("group=healthy")); got != defaultLimit {
		t.Errorf("%d jobs were listed", got)
	}
	r.get("/api/overview?group=fine").is(http.StatusBadRequest)
	r.post("/api/jobs/job51/disable", "").is(http.StatusOK)
	v := decoded[view.Overview](r.get("/api/overview?limit=0&q=job0"))
	if v.Groups[view.Healthy] != (view.Count{Total: defaultLimit + 1, Found: 10}) || v.Groups[view.Off].Total != 1 {
		t.Errorf("groups: %+v", v.Groups)
	}
	if len(v.Problems) == 0 || slices.ContainsFunc(v.Problems, func(p spec.Problem) bool { return !strings.HasSuffix(p.File, "budget.yaml") }) {
		t.Errorf("the problems of no job: %v", v.Problems)
	}
	r.get("/api/jobs").is(http.StatusOK, `{"name":"job51","description":"Number 51","state":"disabled"}`)
}

// An edit to an accepted script touches neither recipe nor record, so it shows whether a job was read.
func TestOnlyJobsThatChangedOrAreShownAreReadAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.yaml": "kind: Automation\nrun: sh a.sh\n", "a.sh": "true\n"})
	r.acceptJob("a")
	r.awaitRest()
	needy := func(limit string) int {
		return decoded[view.Overview](r.get("/api/overview?limit=" + limit)).Groups[view.NeedsYou].Total
	}
	before := needy("0")
	r.write("a.sh", "false\n")
	if got := []int{before, needy("0"), needy("1"), needy("0")}; !slices.Equal(got, []int{0, 0, 1, 1}) {
		t.Errorf("got %v", got)
	}
	r.acceptJob("a")
	if needy("0") != 0 {
		t.Error("a changed record was not read")
	}
}

func TestTheTimelineIsBounded(t *testing.T) {
	t.Parallel()
	files := map[string]string{"often.yaml": "schedule: '* * * * *'\n" + okJob, "hourly.yaml": "schedule: '0 * * * *'\n" + okJob, "manual.yaml": okJob}
	for i := range 24 {
		files[fmt.Sprint("daily", i, ".yaml")] = "schedule: '@daily'\n" + okJob
	}
	r := newRig(t, files, atNoon)
	r.seed("often", 97, time.Minute, nil)
	r.seed("hourly", 40, time.Hour, nil)

	if all := decoded[view.Timeline](r.get("/api/timeline")); len(all.Lanes) != 24 || all.Omitted != 2 || all.Lanes[0].Job != "hourly" {
		t.Errorf("%d lanes from %s, and %d more", len(all.Lanes), all.Lanes[0].Job, all.Omitted)
	}
	hourly := decoded[view.Timeline](r.get("/api/timeline?job=hourly")).Lanes[0]
	if len(hourly.Past) != 24 || hourly.Past[0].ID != "hourly.17" || hourly.PastCut || hourly.UpcomingCut || hourly.Upcoming[len(hourly.Upcoming)-1].Day() != 5 {
		t.Errorf("hourly: %+v", hourly)
	}
	often := decoded[view.Timeline](r.get("/api/timeline?job=often")).Lanes[0]
	if len(often.Past) != 96 || len(often.Upcoming) != 96 || !often.PastCut || !often.UpcomingCut {
		t.Errorf("often: %+v", often)
	}
}

// BenchmarkTenThousandJobs writes records directly, since durable writes would take minutes.
func BenchmarkTenThousandJobs(b *testing.B) {
	const jobs = 10_000
	files := map[string]string{}
	for i := range jobs {
		files[fmt.Sprint("job", i, ".yaml")] = "schedule: every 15m\n" + okJob
	}
	r := newRig(b, files)
	r.seed("job1", job.RecentRuns, 15*time.Minute, nil)
	s := r.site()
	record, err := s.Record("job1")
	r.check(err)
	for i := range jobs {
		record.Name = fmt.Sprint("job", i)
		r.check(state.Draft(s.Store, ledger.JobsFolder+"/"+record.Name, record))
	}
	r.awaitRest()
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			_, err := new(view.Roster).Overview(s, view.Search{})
			r.check(err)
		}
	})
	r.get("/api/overview").is(http.StatusOK)
	for _, path := range []string{"overview", "overview?q=job99", "timeline", "jobs/job1", "runs/job1.1/log", "studio/jobs/job1"} {
		b.Run(path, func(b *testing.B) {
			for b.Loop() {
				r.get("/api/" + path).is(http.StatusOK)
			}
		})
	}
}
