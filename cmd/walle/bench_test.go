package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Each benchmark alternates walle with a plain Unix tool that does the least that
// the task could cost, and reports the ratio of their median times.

// A bench is a recipe folder and its state, on a clock that moves a minute a tick.
type bench struct {
	*testing.B
	dir string
	now time.Time
}

func newBench(b *testing.B, jobs int, recipe string) *bench {
	t := &bench{b, b.TempDir(), time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)}
	t.check(os.Mkdir(t.path("recipes"), 0o700))
	for i := range jobs {
		t.check(os.WriteFile(t.path("recipes", fmt.Sprintf("job-%d.yaml", i)), []byte(recipe), 0o600))
	}
	return t
}

func (t *bench) path(parts ...string) string { return filepath.Join(t.dir, filepath.Join(parts...)) }

func (t *bench) check(err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func (t *bench) walle(args ...string) *exec.Cmd {
	return exec.Command(walle, append(args, "--recipes", t.path("recipes"), "--state", t.path("state"), "--now", t.now.Format(time.RFC3339))...)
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
	var a, b []time.Duration
	for t.Loop() {
		a, b = append(a, t.time(ours())), append(b, t.time(theirs()))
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

// BenchmarkIdleTick is a tick over 10,000 recipes with none due, beside find.
func BenchmarkIdleTick(b *testing.B) {
	t := newBench(b, 10_000, "schedule: \"0 3 1 7 *\"\nrun: \"true\"\n")
	t.check(os.WriteFile(t.path("newer"), nil, 0o600))
	t.settle()
	t.compare(t.tick, func() *exec.Cmd { return exec.Command("find", t.path("recipes"), "-newer", t.path("newer")) })

	// Through GNU time, since a direct child would inherit this larger process's peak.
	if _, err := exec.LookPath("time"); err == nil {
		out, err := exec.Command("time", append([]string{"-f", "%M"}, t.tick().Args...)...).CombinedOutput()
		if kib, parseErr := strconv.ParseFloat(strings.TrimSpace(string(out)), 64); err == nil && parseErr == nil {
			b.ReportMetric(kib/1024, "peak-MiB")
		}
	}
}

// BenchmarkDueTick is a tick of 200 jobs that do nothing, each claim and result
// durable, beside what cron users wrap a job in.
func BenchmarkDueTick(b *testing.B) {
	const jobs = 200
	t := newBench(b, jobs, "schedule: \"* * * * *\"\nrun: \"true\"\n")
	t.need("xargs", "flock", "timeout")
	var locks strings.Builder
	for i := range jobs {
		fmt.Fprintln(&locks, t.path(fmt.Sprint("lock-", i)))
	}
	t.settle()
	t.compare(t.tick, func() *exec.Cmd {
		cmd := exec.Command("xargs", "-P8", "-I{}", "flock", "-n", "{}", "timeout", "60", "sh", "-c", "true")
		cmd.Stdin = strings.NewReader(locks.String())
		return cmd
	})
	out, err := t.walle("runs", "--json").Output()
	if t.check(err); strings.Count(string(out), `"status": "succeeded"`) != jobs*min(b.N+2, 100) {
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
	kib, err := strconv.ParseFloat(regexp.MustCompile(`\d+`).FindString(string(peak)), 64)
	t.check(err)
	b.ReportMetric(kib/1024, "peak-MiB")
}
