package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

// Each benchmark alternates walle with a baseline, and reports the ratio of their
// median times. docs/speed.md has the targets.

const (
	yearlyJob   = "schedule: \"0 3 1 7 *\"\nrun: \"true\"\n"
	minutelyJob = "schedule: \"* * * * *\"\nrun: \"true\"\n"
)

// A bench is a recipe folder and its state, on a clock that moves a minute a tick.
type bench struct {
	*testing.B
	binary string
	dir    string
	now    time.Time
}

func newBench(b *testing.B, jobs int, recipe string) *bench {
	return newBenchIn(b, b.TempDir(), jobs, recipe)
}

func newBenchIn(b *testing.B, dir string, jobs int, recipe string) *bench {
	t := &bench{b, walle, dir, time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)}
	t.check(os.Mkdir(t.path("recipes"), 0o700))
	for i := range jobs {
		t.write(fmt.Sprintf("recipes/job-%d.yaml", i), recipe)
	}
	return t
}

// tmpfsDir returns an empty folder in memory.
func tmpfsDir(b *testing.B) string {
	dir, err := os.MkdirTemp("/dev/shm", "walle-bench-")
	if err != nil {
		b.Skip("it needs a tmpfs: ", err)
	}
	b.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// in returns the bench for use in a sub-benchmark.
func (t *bench) in(b *testing.B) *bench {
	sub := *t
	sub.B = b
	b.Cleanup(func() { t.now = sub.now })
	return &sub
}

func (t *bench) path(parts ...string) string { return filepath.Join(t.dir, filepath.Join(parts...)) }

func (t *bench) write(name, text string) { t.check(os.WriteFile(t.path(name), []byte(text), 0o600)) }

func (t *bench) check(err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func (t *bench) walle(args ...string) *exec.Cmd {
	cmd := exec.Command(t.binary, slices.Concat(args, []string{"--recipes", t.path("recipes"), "--state", t.path("state"), "--now", t.now.Format(time.RFC3339)})...)
	cmd.Env = append(os.Environ(), "HOME="+t.dir)
	return cmd
}

func (t *bench) tick() *exec.Cmd {
	t.now = t.now.Add(time.Minute)
	return t.walle("tick", "--quiet")
}

// settle ticks until the cache is warm. It trusts no file that is under 2 s old.
func (t *bench) settle() {
	t.time(t.tick())
	time.Sleep(2100 * time.Millisecond)
	t.time(t.tick())
	syscall.Sync()
}

func (t *bench) time(cmd *exec.Cmd) time.Duration {
	cmd.Stderr = os.Stderr
	began := time.Now()
	t.check(cmd.Run())
	return time.Since(began)
}

func (t *bench) compare(ours, theirs func() *exec.Cmd) {
	t.compareTimes(func() time.Duration { return t.time(ours()) }, func() time.Duration { return t.time(theirs()) })
}

// compareTimes takes more than one pair of samples for each iteration if they are
// brief, since those are the noisiest.
func (t *bench) compareTimes(ours, theirs func() time.Duration) {
	const round = 100 * time.Millisecond
	var a, b []time.Duration
	for t.Loop() {
		for began := time.Now(); time.Since(began) < round; {
			a, b = append(a, ours()), append(b, theirs())
		}
	}
	median := func(all []time.Duration) float64 {
		slices.Sort(all)
		return all[len(all)/2].Seconds() * 1000
	}
	t.ReportMetric(0, "ns/op")
	t.ReportMetric(median(a), "walle-ms")
	t.ReportMetric(median(b), "baseline-ms")
	t.ReportMetric(median(a)/median(b), "ratio")
}

func (t *bench) need(programs ...string) {
	for _, name := range programs {
		if _, err := exec.LookPath(name); err != nil {
			t.Skip(err)
		}
	}
}

// otherBuild returns the walle that this one is to be set beside, such as the last release.
func otherBuild(b *testing.B) string {
	path := os.Getenv("WALLE_BENCH_OTHER")
	if path == "" {
		b.Skip("WALLE_BENCH_OTHER names no other build of walle")
	}
	return path
}
