package lab

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/words"
)

// lifeline is the descriptor of a pipe that a process and all its descendants
// inherit, so that its end of file says that the last of them is gone, wherever
// they went. It is above the descriptors that a keeper arranges for a job.
const lifeline = 60

// A Process is a command that a lab started.
type Process struct {
	lab    *Lab
	name   string
	exited chan struct{}
	gone   chan struct{} // with all its descendants

	// These are set once it has exited.
	output bytes.Buffer
	code   int
	took   time.Duration
}

// Start starts walle, with its clock at so long after Epoch.
func (l *Lab) Start(at time.Duration, args ...string) *Process {
	self, err := proc.Executable()
	l.Check(err)
	return l.startWalle(self, at, args)
}

// StartCopy is Start for a walle that CopyWalle made.
func (l *Lab) StartCopy(name string, at time.Duration, args ...string) *Process {
	return l.startWalle(l.Path(name), at, args)
}

func (l *Lab) startWalle(path string, at time.Duration, args []string) *Process {
	l.now = at
	now := words.Time(Epoch().Add(at))
	argv := slices.Concat(args, []string{"--now", now, "--recipes", l.recipes, "--state", l.Path("state")})
	return l.start(fmt.Sprintf("`walle %s` at %s", strings.Join(args, " "), now), exec.Command(path, argv...))
}

// Shell starts a script that is no job's.
func (l *Lab) Shell(script string) *Process {
	return l.start("a script", exec.Command("/bin/sh", "-c", script))
}

func (l *Lab) start(name string, cmd *exec.Cmd) *Process {
	p := &Process{lab: l, name: name, exited: make(chan struct{}), gone: make(chan struct{})}
	if l.Check(context.Cause(l.ctx)); l.err != nil {
		return p
	}
	read, write, err := os.Pipe()
	if l.Check(err); err != nil {
		return p
	}
	defer write.Close()
	go func() {
		defer close(p.gone)
		defer read.Close()
		_, _ = io.Copy(io.Discard, read)
	}()

	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = l.dir, l.environment(), &p.output, &p.output
	cmd.ExtraFiles = append(make([]*os.File, lifeline-3), write)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl-C is for the lab, which then tidies up
	began := time.Now()
	if l.Check(cmd.Start()); l.err != nil {
		return p
	}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // the state says how it ended
		p.code, p.took = cmd.ProcessState.ExitCode(), time.Since(began)
	}()
	l.started = append(l.started, p)
	return p
}

func (l *Lab) environment() []string {
	return []string{
		"HOME=" + l.dir, "TMPDIR=" + l.dir, "PATH=/usr/bin:/bin", "TZ=UTC",
		"WALLE_FAULTS=" + l.token, "WALLE_MARKER=" + l.marker,
		"GOGC=off", // these processes are many and brief
		"GORACE=" + os.Getenv("GORACE"),
	}
}

// Wait waits for the process to exit, and checks that it did so with one of the
// codes, if any are given. It returns how long the process took.
func (p *Process) Wait(codes ...int) time.Duration {
	l := p.lab
	if !l.wait(p.name, p.exited) {
		return 0
	}
	l.note(p)
	l.Expect(len(codes) == 0 || slices.Contains(codes, p.code), "%s exited with code %d: %s", p.name, p.code, words.Line(p.output.String(), 400))
	return p.took
}

// note keeps a transcript, for whoever looks into a failure.
func (l *Lab) note(p *Process) {
	f, err := os.OpenFile(l.Path("transcript"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if l.Check(err); err == nil {
		defer f.Close()
		fmt.Fprintf(f, "%s: exit code %d\n%s\n", p.name, p.code, &p.output)
	}
}

// Settle waits until all that the lab started is gone, keepers and jobs included.
func (l *Lab) Settle() {
	for len(l.started) > 0 && l.wait("the processes of "+l.started[0].name+" to end", l.started[0].gone) {
		l.started = l.started[1:]
	}
}

func (l *Lab) quiet() bool {
	return !slices.ContainsFunc(l.started, func(p *Process) bool { return !closed(p.gone) })
}

// Tick runs a tick that must succeed, and waits for all that it starts.
func (l *Lab) Tick(at time.Duration) { l.Walle(at, "tick") }

// Walle runs a command that must succeed, and waits for all that it starts.
func (l *Lab) Walle(at time.Duration, args ...string) {
	p := l.Start(at, args...)
	p.Wait(0)
	l.wait("the processes of "+p.name+" to end", p.gone)
}

// Race runs so many ticks at once, all of which must succeed.
func (l *Lab) Race(at time.Duration, count int) {
	var ticks []*Process
	for range count {
		ticks = append(ticks, l.Start(at, "tick"))
	}
	for _, p := range ticks {
		p.Wait(0)
	}
	l.Settle()
}
