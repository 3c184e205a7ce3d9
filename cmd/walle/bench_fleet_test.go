package main

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/walle/walle/internal/etcdtest"
)

// newFleetBench returns hosts with the same recipes and warm caches. They and their
// etcd, a single member on a tmpfs, share this machine's cores.
func newFleetBench(b *testing.B, size, jobs int, recipe string) (server *etcdtest.Server, hosts []*bench) {
	etcdtest.Need(b)
	server, err := etcdtest.Start()
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(server.Close)
	for range size {
		t := newBench(b, jobs, recipe)
		t.write("recipes/settings.yaml", "kind: Settings\ntimezone: UTC\nfleet: {endpoints: ["+server.URL+"]}\n")
		hosts = append(hosts, t)
	}
	hosts[0].time(hosts[0].walle("fleet", "push"))
	tickTogether(hosts)
	time.Sleep(2100 * time.Millisecond) // no file that is newer is cached
	tickTogether(hosts)
	return server, hosts
}

func tickTogether(hosts []*bench) {
	var ticks []*exec.Cmd
	for i, t := range hosts {
		tick := t.tick()
		tick.Env, tick.Stderr = append(tick.Env, fmt.Sprint("WALLE_HOST=host", i)), os.Stderr
		t.check(tick.Start())
		ticks = append(ticks, tick)
	}
	for i, tick := range ticks {
		hosts[i].check(tick.Wait())
	}
}

// BenchmarkFleetRuns has 200 jobs due at each tick. What etcd stores is what its history grows by until it is compacted.
func BenchmarkFleetRuns(b *testing.B) {
	const jobs, stored = 200, "etcd_debugging_mvcc_total_put_size_in_bytes"
	for _, size := range []int{1, 3} {
		b.Run(fmt.Sprint(size, "-hosts"), func(b *testing.B) {
			effects := b.TempDir() + "/effects"
			server, hosts := newFleetBench(b, size, jobs, "schedule: \"* * * * *\"\nrun: echo >> "+effects+"\n")
			for range 20 { // a job's record grows until it holds all its recent runs
				tickTogether(hosts)
			}
			hosts[0].check(os.Remove(effects))
			requests, bytes := server.Requests(), server.Metric(stored)
			for b.Loop() {
				tickTogether(hosts)
			}
			runs := float64(b.N * jobs)
			if lines, err := os.ReadFile(effects); len(lines) != b.N*jobs {
				b.Fatalf("there were %d runs for %v slots: %v", len(lines), runs, err)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(runs/b.Elapsed().Seconds(), "runs/s")
			b.ReportMetric(float64(server.Requests()-requests)/runs, "requests/run")
			b.ReportMetric((server.Metric(stored)-bytes)/runs, "stored-B/run")
		})
	}
}

// BenchmarkFleetIdleTick is one host's tick with nothing due.
func BenchmarkFleetIdleTick(b *testing.B) {
	for _, jobs := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(jobs), func(b *testing.B) {
			server, hosts := newFleetBench(b, 1, jobs, yearlyJob)
			tickTogether(hosts)
			requests := server.Requests()
			for b.Loop() {
				tickTogether(hosts)
			}
			b.ReportMetric(float64(server.Requests()-requests)/float64(b.N), "requests/tick")
		})
	}
}
