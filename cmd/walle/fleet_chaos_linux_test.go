package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/internal/etcdtest"
	"github.com/walle/walle/internal/testenv"
)

const briefJobs = 4

// chaosRecipes are some brief jobs, and one that never ends, ignores TERM, and is run again if it is lost.
func chaosRecipes(f *chaosFleet) string {
	note := func(what string) string {
		return "echo " + what + " $WALLE_JOB $WALLE_SLOT $WALLE_RUN $WALLE_HOST >> " + f.dir + "/effects"
	}
	var urls []string
	for _, m := range f.members {
		urls = append(urls, m.URL)
	}
	text := fmt.Sprintf("kind: Settings\ntimezone: UTC\nmax_parallel: 2\nfleet: {endpoints: [%s], lease_ttl: 6s}\n", strings.Join(urls, ", "))
	for i := range briefJobs {
		text += fmt.Sprintf("---\nname: brief%d\nschedule: every 1s\nbreaker: {backoff: [1s]}\nif_interrupted: skip\nrun: %s; sleep 0.2; %s\n", i, note("start"), note("end"))
	}
	return text + fmt.Sprintf("---\nname: endless\nschedule: every 1s\nbreaker: {backoff: [1s]}\nif_interrupted: rerun\nrun: trap '' TERM; while %s; do sleep 0.1; done\n", note("beat"))
}

// TestFleetUnderChaos judges by what the jobs did, and not by walle's records.
func TestFleetUnderChaos(t *testing.T) {
	etcdtest.Need(t)
	if testing.Short() {
		t.Skip("it waits for leases to expire")
	} else if out, err := exec.Command("unshare", "-Urnpf", "--mount-proc", "ip", "link", "add", "type", "veth").CombinedOutput(); err != nil {
		testenv.Unable(t, fmt.Sprintf("it needs ip, and namespaces with a network of their own: %v: %s", err, out))
	}
	if err := os.Setenv(builtVar, walle); err != nil { // t.Setenv would forbid running in parallel
		t.Fatal(err)
	}
	t.Parallel() // it mostly waits
	if !testenv.Offline(t) {
		return
	}
	f := newChaosFleet(t)
	defer f.judge()
	recipes := chaosRecipes(f)
	for _, host := range []string{"a", "b", "c"} {
		f.boot(host, recipes, 0)
	}
	f.awaitWork("at first", "a", "b", "c")

	cutOff := f.awaitEndless("")
	f.partition(cutOff)
	f.awaitEndless(cutOff)
	f.awaitWork("during a partition")
	f.heal(cutOff)
	f.awaitWork("once that healed", cutOff)

	f.killLeader()
	f.awaitWork("without etcd's leader", "a", "b", "c")

	dead := f.awaitEndless("")
	f.kill(dead)
	f.awaitEndless(dead)
	f.awaitWork("without a host")

	// The others' clocks then come to slots that this one has run. It is far enough ahead
	// for them to take it for a jump, and so to open again all that they do not know to have started.
	f.boot(dead, recipes, 8*time.Second)
	f.awaitWork("with a clock that is ahead", dead)
	f.kill(dead)
	f.awaitLaterSlots()
}

// awaitLaterSlots waits until each brief job has begun a slot later than any so far.
func (f *chaosFleet) awaitLaterSlots() {
	f.Helper()
	latest := slices.MaxFunc(f.effects(), func(a, b effect) int { return strings.Compare(a.slot, b.slot) }).slot
	f.await("the clocks that were behind", func(since []effect) bool {
		jobs := map[string]bool{}
		for _, e := range since {
			if e.what == "start" && e.slot > latest {
				jobs[e.job] = true
			}
		}
		return len(jobs) == briefJobs
	})
}

// awaitWork waits until each brief job, and each of the hosts, has begun and finished a run.
func (f *chaosFleet) awaitWork(when string, hosts ...string) {
	f.Helper()
	f.await("work "+when, func(since []effect) bool {
		jobs, idle := map[string]bool{}, slices.Clone(hosts)
		for _, e := range since {
			if e.what == "end" && slices.Contains(since, effect{"start", e.job, e.slot, e.run, e.host}) {
				jobs[e.job], idle = true, slices.DeleteFunc(idle, func(h string) bool { return h == e.host })
			}
		}
		return len(jobs) == briefJobs && len(idle) == 0
	})
}

// awaitEndless returns the host of the endless job, once that is another than the one given.
func (f *chaosFleet) awaitEndless(not string) (host string) {
	f.Helper()
	f.await("the endless job", func(since []effect) bool {
		i := slices.IndexFunc(since, func(e effect) bool { return e.what == "beat" && e.host != not })
		if i >= 0 {
			host = since[i].host
		}
		return i >= 0
	})
	return host
}

// judge checks that no slot of a brief job began twice, and that no run did anything once its job's next had begun.
func (f *chaosFleet) judge() {
	slots, latest, replaced := map[string]effect{}, map[string]effect{}, map[string]effect{}
	for _, e := range f.effects() {
		if next, over := replaced[e.run+e.host]; over {
			f.Fatalf("%s was alive on %s after %s began on %s", e.run, e.host, next.run, next.host)
		}
		if last, known := latest[e.job]; known && last.run+last.host != e.run+e.host {
			replaced[last.run+last.host] = e
		}
		if latest[e.job] = e; e.what != "start" {
			continue
		}
		if first, twice := slots[e.job+e.slot]; twice {
			f.Fatalf("slot %s ran as %s on %s, and as %s on %s", e.slot, first.run, first.host, e.run, e.host)
		}
		slots[e.job+e.slot] = e
	}
	f.Logf("%d slots ran, each once", len(slots))
}
