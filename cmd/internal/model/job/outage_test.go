package job

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

const (
	period = 5 * time.Minute
	never  = time.Duration(math.MaxInt64)
)

// An outage is when a job's service is down.
type outage struct{ from, to time.Time }

// A toll is what one outage cost.
type toll struct {
	dead           time.Duration // from the end of the fault to the next success
	wasted, alerts int
}

// replay takes a job through an outage by the real rules. Nobody steps in.
func replay(t *testing.T, j *spec.Job, o outage) (cost toll) {
	r := Record{Name: j.Name}
	for now := o.from.Truncate(period).Add(-period); ; now = now.Add(period) {
		down := !now.Before(o.from) && now.Before(o.to)
		r.Observe(j, Facts{}, now)
		if r.At = now; r.NeedsCheck(j, now).When && down {
			r.Check(j, &Obstacle{State: Waiting, Detail: "down"}, now)
		} else if r.NeedsCheck(j, now).When {
			r.Check(j, nil, now)
		}
		d := Decide(j, &r, now)
		if d.Run {
			r.Claim(j, d, run.Process{}, "", now)
			result := exit(0)
			if down {
				result, cost.wasted = exit(1), cost.wasted+1
			}
			if err := r.Finish(r.LastRun, Ending{Outcome: result}, now.Add(time.Second)); err != nil {
				t.Fatal(err)
			}
			r.Synced = r.LastRun
			r.Observe(j, Facts{}, now.Add(time.Second))
		}
		for _, e := range r.Events {
			if e.Alert {
				cost.alerts++
			}
		}
		switch r.Events = nil; {
		case r.Breaker.Stopped():
			cost.dead = never
			return cost
		case d.Run && !now.Before(o.to):
			cost.dead = now.Sub(o.to)
			return cost
		}
	}
}

// underCron runs every slot, and mails the output of each failure.
func underCron(o outage) (cost toll) {
	slot := o.from.Add(period - 1).Truncate(period)
	for ; slot.Before(o.to); slot = slot.Add(period) {
		cost.wasted++
	}
	cost.dead, cost.alerts = slot.Sub(o.to), cost.wasted
	return cost
}

// underTenStrikes switches a job off at its tenth failure in a row, and says so.
func underTenStrikes(o outage) toll {
	cost := underCron(o)
	if cost.alerts = 0; cost.wasted >= 10 {
		return toll{never, 10, 1}
	}
	return cost
}

func recipe(t *testing.T, more string) *spec.Job {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "sync.yaml"), []byte("schedule: '*/5 * * * *'\ntimezone: UTC\nrun: ./sync\n"+more), 0o600); err != nil {
		t.Fatal(err)
	}
	set, err := spec.Load(dir, nil)
	if err != nil || len(set.Problems) > 0 {
		t.Fatal(err, set.Problems)
	}
	return set.Jobs[0]
}

// The manual's table of outages is this replay's, so a change to the rules shows there.
func TestOutages(t *testing.T) {
	underWalle := func(more string) func(outage) toll {
		j := recipe(t, more)
		return func(o outage) toll { return replay(t, j, o) }
	}
	schedulers := []struct {
		name string
		toll func(outage) toll
	}{
		{"cron", underCron}, {"off after ten", underTenStrikes}, {"walle", underWalle("")},
		{"walle, `keep_probing: 1h`", underWalle("breaker: {keep_probing: 1h}")}, {"walle, `when`", underWalle("when: ./online")},
	}
	const perBand = 25
	random, bands := rand.New(rand.NewPCG(1, 1)), []time.Duration{period, time.Hour, 6 * time.Hour, day, 7 * day, 30 * day}
	var table strings.Builder
	for i, longest := range bands[1:] {
		var outages []outage
		for range perBand {
			from := at("00:00").Add(time.Duration(random.Int64N(int64(day))))
			length := float64(bands[i]) * math.Pow(float64(longest)/float64(bands[i]), random.Float64())
			outages = append(outages, outage{from, from.Add(time.Duration(length))})
		}
		band := words.Duration(bands[i]) + " to " + words.Duration(longest)
		for _, s := range schedulers {
			fmt.Fprintf(&table, "| %s | %s | %s |\n", band, s.name, summary(outages, s.toll))
			band = ""
		}
	}
	page, err := os.ReadFile("../../../../docs/choosing.md")
	if err != nil || !strings.Contains(string(page), table.String()) {
		t.Errorf("docs/choosing.md should have this table (%v):\n%s", err, &table)
	}
}

// summary gives the median and the longest time dead, and the mean waste and alerts.
func summary(outages []outage, tollOf func(outage) toll) string {
	var dead []time.Duration
	var wasted, alerts float64
	for _, o := range outages {
		cost := tollOf(o)
		dead, wasted, alerts = append(dead, cost.dead), wasted+float64(cost.wasted), alerts+float64(cost.alerts)
	}
	slices.Sort(dead)
	shown := func(d time.Duration) string {
		if d == never {
			return "for good"
		}
		return words.Duration(max(d.Round(time.Minute), time.Minute))
	}
	n := float64(len(outages))
	return fmt.Sprintf("%s | %s | %.0f | %.1f", shown(dead[len(dead)/2]), shown(dead[len(dead)-1]), wasted/n, alerts/n)
}
