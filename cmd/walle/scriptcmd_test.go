package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/invariant"
	"github.com/walle/walle/cmd/internal/ops/site"
)

type scriptCommand = func(ts *testscript.TestScript, negated bool, args []string)

// scriptCommands are what scripts can say beyond testscript's own commands.
var scriptCommands = map[string]scriptCommand{
	"exits":      cmdExits,
	"json":       cmdJSON,
	"ticks":      cmdTicks,
	"together":   cmdTogether,
	"lines":      cmdLines,
	"await":      cmdAwait,
	"keeper":     cmdKeeper,
	"stuck":      cmdStuck,
	"alive":      cmdAlive,
	"invariants": cmdInvariants,
	"schedulers": cmdSchedulers,
}

// patience bounds a wait for something that is sure to happen.
const patience = 60 * time.Second

// exits CODE PROGRAM ARG… runs a program, and checks its exit code.
func cmdExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if exited, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		code = exited.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json PATH=VALUE… checks the last stdout. A path is keys and indexes joined by
// dots; a job's name or an id picks from a list, and # is a list's length.
// PATH~REGEXP matches instead.
func cmdJSON(ts *testscript.TestScript, negated bool, args []string) {
	var root any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &root))
	for _, arg := range args {
		at := strings.IndexAny(arg, "=~")
		if at < 0 {
			ts.Fatalf("%q has no = or ~; a # must be inside quotes", arg)
		}
		got, err := lookUp(root, arg[:at])
		ts.Check(err)
		want := arg[at+1:]
		if ok := arg[at] == '=' && got == want || arg[at] == '~' && regexp.MustCompile(want).MatchString(got); ok == negated {
			ts.Fatalf("%s is %q", arg[:at], got)
		}
	}
}

func lookUp(v any, path string) (string, error) {
	for step := range strings.SplitSeq(path, ".") {
		next, ok := child(v, step)
		if !ok {
			return "", fmt.Errorf("%s: there is no %q", path, step)
		}
		v = next
	}
	if text, ok := v.(string); ok {
		return text, nil
	}
	text, err := json.Marshal(v)
	return string(text), err
}

func child(v any, step string) (any, bool) {
	switch v := v.(type) {
	case map[string]any:
		if step == "#" {
			return len(v), true
		}
		found, ok := v[step]
		return found, ok
	case []any:
		if step == "#" {
			return len(v), true
		} else if i, err := strconv.Atoi(step); err == nil && i < len(v) {
			return v[i], true
		}
		for _, item := range v {
			if object, _ := item.(map[string]any); object["name"] == step || object["id"] == step {
				return item, true
			}
		}
	}
	return nil, false
}

// ticks FROM STEP COUNT runs quiet ticks at even times. Their alerts become stdout.
func cmdTicks(ts *testscript.TestScript, _ bool, args []string) {
	from, err := time.Parse(time.RFC3339, args[0])
	ts.Check(err)
	step, err := time.ParseDuration(args[1])
	ts.Check(err)
	var alerts strings.Builder
	for i := range number(ts, args[2]) {
		ts.Check(ts.Exec(walle, "tick", "--quiet", "--now", from.Add(time.Duration(i)*step).Format(time.RFC3339Nano)))
		alerts.WriteString(ts.ReadFile("stdout"))
	}
	fmt.Fprint(ts.Stdout(), alerts.String())
}

// together COUNT ARG… runs that many walles at once, all of which must succeed.
func cmdTogether(ts *testscript.TestScript, _ bool, args []string) {
	count := number(ts, args[0])
	ts.Check(ts.Exec("env")) // testscript has no other way to list the script's variables
	env := strings.Split(strings.TrimSpace(ts.ReadFile("stdout")), "\n")
	outputs, errs := make([][]byte, count), make([]error, count)
	var all sync.WaitGroup
	for i := range count {
		cmd := exec.Command(walle, args[1:]...)
		cmd.Dir, cmd.Env = ts.MkAbs("."), env
		all.Go(func() { outputs[i], errs[i] = cmd.CombinedOutput() })
	}
	all.Wait()
	_, _ = ts.Stdout().Write(bytes.Join(outputs, nil))
	ts.Check(errors.Join(errs...))
}

// lines COUNT FILE checks how many lines a file has. A missing file has none.
func cmdLines(ts *testscript.TestScript, _ bool, args []string) {
	text, _ := os.ReadFile(ts.MkAbs(args[1]))
	if got := bytes.Count(text, []byte("\n")); got != number(ts, args[0]) {
		ts.Fatalf("%s has %d lines:\n%s", args[1], got, text)
	}
}

// await SCRIPT waits until a shell script succeeds.
func cmdAwait(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[0], func() bool { return ts.Exec("sh", "-c", args[0]) == nil })
}

// keeper kill|term|stop|cont|gone JOB signals the keeper of a job's live run, and
// after kill or term waits for it to end. gone only waits for the job's lease.
func cmdKeeper(ts *testscript.TestScript, _ bool, args []string) {
	l := ledger.Open(ts.Getenv("WALLE_STATE"), 0)
	if signal, ok := map[string]syscall.Signal{"kill": syscall.SIGKILL, "term": syscall.SIGTERM, "stop": syscall.SIGSTOP, "cont": syscall.SIGCONT}[args[0]]; ok {
		r, err := l.Record(args[1])
		if ts.Check(err); r.Live == nil {
			ts.Fatalf("%s is not running", args[1])
		}
		if ts.Check(proc.Identity(r.Live.Keeper).Signal(signal)); signal == syscall.SIGSTOP || signal == syscall.SIGCONT {
			return
		}
	}
	eventually(ts, "the keeper's end", func() bool {
		held, err := l.Store.Held(ledger.JobLease(args[1]))
		return err == nil && !held
	})
}

// stuck JOB FILE holds the lock on a job's record, as a stopped process might, until a file exists.
func cmdStuck(ts *testscript.TestScript, _ bool, args []string) {
	l, file, locked := ledger.Open(ts.Getenv("WALLE_STATE"), 0), ts.MkAbs(args[1]), make(chan struct{})
	go func() {
		_, _ = l.Edit(args[0], func(*job.Record, time.Time) error {
			close(locked)
			for began := time.Now(); time.Since(began) < patience; time.Sleep(10 * time.Millisecond) {
				if _, err := os.Stat(file); err == nil {
					break
				}
			}
			return nil
		})
	}()
	<-locked
}

// alive PIDFILE checks that the process whose pid a job wrote down is running.
func cmdAlive(ts *testscript.TestScript, negated bool, args []string) {
	pid := strings.TrimSpace(ts.ReadFile(args[0]))
	state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
	if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil {
		state = stat[bytes.LastIndexByte(stat, ')')+1:]
	}
	if state = bytes.TrimSpace(state); (len(state) > 0 && state[0] != 'Z') == negated {
		ts.Fatalf("process %s is in state %.1q", pid, state)
	}
}

// invariants checks all of the state, as of the last tick.
func cmdInvariants(ts *testscript.TestScript, negated bool, _ []string) {
	var now clock.Clock
	if at := ledger.Open(ts.Getenv("WALLE_STATE"), 0).LastTick().At; !at.IsZero() {
		now = clock.StartingAt(at.Add(time.Second))
	}
	s, err := site.Open(cmp.Or(ts.Getenv("WALLE_RECIPES"), ts.MkAbs("recipes")), ts.Getenv("WALLE_STATE"), now)
	ts.Check(err)
	violations := invariant.Check(s, invariant.Everything)
	if fmt.Fprintln(ts.Stdout(), violations); (len(violations) > 0) != negated {
		ts.Fatalf("violations: %v", violations)
	}
}

func eventually(ts *testscript.TestScript, what string, done func() bool) {
	if !holdsWithin(patience, done) {
		ts.Fatalf("gave up waiting for %s", what)
	}
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

// endRuns leaves no process behind a script that failed half-way.
func endRuns(state string) {
	l := ledger.Open(state, 0)
	names, _ := l.Names()
	for _, name := range names {
		if r, _ := l.Record(name); r.Live != nil {
			_ = proc.Identity(r.Live.Keeper).Signal(syscall.SIGKILL)
			proc.EndLeftovers(r.Live.Marker, proc.Identity{})
		}
	}
}
