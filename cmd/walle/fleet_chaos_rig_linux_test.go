package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/walle/walle/internal/etcdtest"
)

// A chaosFleet is three etcd members on a bridge, in the test's own network namespace,
// and hosts that each have their own network, processes and files.
type chaosFleet struct {
	*testing.T
	dir     string
	members []*etcdtest.Server
	hosts   map[string]*exec.Cmd
	boots   int
}

const chaosNetwork = "10.77.0."

// newChaosFleet must be called only inside testenv.Offline.
func newChaosFleet(t *testing.T) *chaosFleet {
	f := &chaosFleet{T: t, dir: t.TempDir(), hosts: map[string]*exec.Cmd{}}
	// Without an address of its own it takes a port's, and is out of every host's reach when that one dies.
	f.ip("link add name switch address 02:00:00:00:00:01 type bridge")
	f.ip("address add %s1/24 dev switch", chaosNetwork)
	f.ip("link set dev switch up")
	f.members = etcdtest.StartCluster(t, chaosNetwork+"1", 3)
	_, err := f.members[0].Ctl("put", "walle/records/move", `{"version":1}`) // all that the push of a host with no state leaves
	f.check(err)
	t.Cleanup(func() {
		for name := range f.hosts {
			f.kill(name)
		}
	})
	return f
}

func (f *chaosFleet) check(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

func (f *chaosFleet) ip(format string, args ...any) {
	f.Helper()
	if out, err := exec.Command("ip", strings.Fields(fmt.Sprintf(format, args...))...).CombinedOutput(); err != nil {
		f.Fatalf("ip %s: %v: %s", format, err, out)
	}
}

// boot starts `walle tick --loop` as the first process of a new host, whose clock is ahead by skew.
func (f *chaosFleet) boot(name, recipes string, skew time.Duration) {
	home := filepath.Join(f.dir, name)
	f.check(os.MkdirAll(filepath.Join(home, "recipes"), 0o700))
	f.check(os.WriteFile(filepath.Join(home, "recipes", "all.yaml"), []byte(recipes), 0o600))
	said, err := os.OpenFile(filepath.Join(home, "said"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	f.check(err)
	defer said.Close()

	cmd := exec.Command("sh", "-ec", `read address; mount -t proc proc /proc; ip address add $address dev eth0; ip link set dev eth0 up; exec "$@"`,
		"sh", walle, "tick", "--loop", "--recipes", filepath.Join(home, "recipes"), "--state", filepath.Join(home, "state"))
	if skew != 0 {
		cmd.Args = append(cmd.Args, "--now", time.Now().Add(skew).Format(time.RFC3339Nano))
	}
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "WALLE_HOST=" + name}, said, said
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWPID, Unshareflags: syscall.CLONE_NEWNS}
	plug, err := cmd.StdinPipe()
	f.check(err)
	f.check(cmd.Start())
	f.hosts[name], f.boots = cmd, f.boots+1
	f.ip("link add name %s type veth peer name eth0 netns %d", f.port(name), cmd.Process.Pid)
	f.ip("link set dev %s master switch up", f.port(name))
	_, err = fmt.Fprintf(plug, "%s%d/24\n", chaosNetwork, 1+f.boots)
	f.check(err)
}

func (f *chaosFleet) port(host string) string { return fmt.Sprint("port", f.hosts[host].Process.Pid) }

// kill ends a host's first process, and so all the others.
func (f *chaosFleet) kill(host string) {
	_ = f.hosts[host].Process.Kill()
	_ = f.hosts[host].Wait()
	delete(f.hosts, host)
}

// partition leaves the host's link up, so that its packets vanish without a word.
func (f *chaosFleet) partition(host string) { f.ip("link set dev %s nomaster", f.port(host)) }
func (f *chaosFleet) heal(host string)      { f.ip("link set dev %s master switch", f.port(host)) }

func (f *chaosFleet) killLeader() {
	f.await("a leader", func([]effect) bool {
		i := slices.IndexFunc(f.members, func(m *etcdtest.Server) bool { return m.Metric("etcd_server_is_leader") == 1 })
		if i >= 0 {
			f.members[i].Kill()
		}
		return i >= 0
	})
}

// An effect is a line that a job appended. All go to one file, whose order needs no clock.
type effect struct{ what, job, slot, run, host string }

func (f *chaosFleet) effects() (all []effect) {
	text, _ := os.ReadFile(filepath.Join(f.dir, "effects")) // there is none at first
	for line := range strings.Lines(string(text)) {
		if w := strings.Fields(line); len(w) == 5 && strings.HasSuffix(line, "\n") {
			all = append(all, effect{w[0], w[1], w[2], w[3], w[4]})
		}
	}
	return all
}

// await waits for a condition of the effects that come from now on.
func (f *chaosFleet) await(what string, met func(since []effect) bool) {
	f.Helper()
	began, before := time.Now(), len(f.effects())
	for ; !met(f.effects()[before:]); time.Sleep(50 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			logs, _ := filepath.Glob(filepath.Join(f.dir, "*", "said"))
			out, _ := exec.Command("tail", append([]string{"-n", "30"}, logs...)...).CombinedOutput()
			f.Fatalf("gave up waiting for %s\n%s", what, out)
		}
	}
	f.Logf("%4.1fs for %s", time.Since(began).Seconds(), what)
}
