package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// BenchmarkDueTick is a tick of 200 jobs that do nothing, each claim and result
// durable, beside what cron users wrap a job in. It runs before the benchmarks
// that delete many files, which slows a disk for a while.
func BenchmarkDueTick(b *testing.B) {
	b.Run("disk", func(b *testing.B) { benchDueTick(b, b.TempDir()) })
	b.Run("tmpfs", func(b *testing.B) { benchDueTick(b, tmpfsDir(b)) })
}

func benchDueTick(b *testing.B, dir string) {
	const jobs, retained = 200, 100
	t := newBenchIn(b, dir, jobs, minutelyJob)
	t.need("xargs", "flock", "timeout")
	var locks strings.Builder
	for i := range jobs {
		fmt.Fprintln(&locks, t.path(fmt.Sprint("lock-", i)))
	}
	began := t.now
	t.settle()
	t.compare(t.tick, func() *exec.Cmd {
		cmd := exec.Command("xargs", "-P8", "-I{}", "flock", "-n", "{}", "timeout", "60", "sh", "-c", "true")
		cmd.Stdin = strings.NewReader(locks.String())
		return cmd
	})
	ticks := int(t.now.Sub(began).Minutes())
	out, err := t.walle("runs", "--json").Output()
	if t.check(err); strings.Count(string(out), `"status": "succeeded"`) != jobs*min(ticks, retained) {
		b.Fatal("not every job ran at every tick")
	}
}

// BenchmarkFlood is a job that prints 1 GB, and then reads its keeper's peak memory.
func BenchmarkFlood(b *testing.B) {
	t := newBench(b, 1, `
schedule: "* * * * *"
env: {API_TOKEN: fake-7Qx91abc}
run: yes 'a line of output, as a job might print it' | head -c 1000000000; grep VmHWM /proc/$PPID/status > peak
`)
	if _, err := os.Stat("/proc/self/status"); err != nil {
		b.Skip(err)
	}
	for b.Loop() {
		t.time(t.tick())
	}
	peak, err := os.ReadFile(t.path("recipes", "peak"))
	t.check(err)
	var kib float64
	_, err = fmt.Sscanf(string(peak), "VmHWM: %f", &kib)
	t.check(err)
	b.ReportMetric(kib/1024, "peak-MiB")
}
