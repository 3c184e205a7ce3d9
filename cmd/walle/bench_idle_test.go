package main

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

// BenchmarkIdleTick is a tick with nothing due.
func BenchmarkIdleTick(b *testing.B) {
	for _, jobs := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(jobs), func(b *testing.B) {
			t := newBench(b, jobs, yearlyJob)
			t.write("newer", "")
			t.settle()
			b.Run("find", func(b *testing.B) { t.in(b).idleBesideFind() })
			if jobs == 1000 {
				b.Run("supercronic", func(b *testing.B) { t.in(b).idleBesideSupercronic(jobs) })
			}
			b.Run("other", func(b *testing.B) { t.in(b).idleBesideOther(jobs) })
			b.Run("edited", func(b *testing.B) { t.in(b).editedBesideFind() })
		})
	}
}

func (t *bench) find() *exec.Cmd {
	return exec.Command("find", t.path("recipes"), "-newer", t.path("newer"))
}

func (t *bench) idleBesideFind() {
	t.compare(t.tick, t.find)

	// Through GNU time, since a direct child would inherit this larger process's peak.
	tick := t.tick()
	timed := exec.Command("time", append([]string{"-f", "%M"}, tick.Args...)...)
	timed.Env = tick.Env
	out, _ := timed.CombinedOutput()
	if kib, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64); err == nil {
		t.ReportMetric(kib/1024, "peak-MiB")
	}
}

func (t *bench) idleBesideSupercronic(lines int) {
	t.need("supercronic")
	t.write("crontab", strings.Repeat("0 3 1 7 * true\n", lines))
	t.compare(t.tick, func() *exec.Cmd { return exec.Command("supercronic", "-quiet", "-no-reap", "-test", t.path("crontab")) })
}

func (t *bench) idleBesideOther(jobs int) {
	binary := otherBuild(t.B)
	other := newBench(t.B, jobs, yearlyJob)
	other.binary = binary
	other.settle()
	t.compare(t.tick, other.tick)
}

// editedBesideFind is the tick after one recipe has changed, beside find.
func (t *bench) editedBesideFind() {
	t.compareTimes(func() time.Duration {
		t.write("recipes/job-0.yaml", yearlyJob)
		return t.time(t.tick())
	}, func() time.Duration { return t.time(t.find()) })
}
