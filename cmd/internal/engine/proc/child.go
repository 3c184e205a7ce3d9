package proc

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"syscall"
	"time"
)

var errNoCommand = errors.New("there is no command to run")

// A child is a command that has started.
type child struct {
	pid     int
	marker  string
	exited  <-chan syscall.WaitStatus
	streams *streams
	tree    *tree
	reaper  *reaper // nil without Adopt
}

func start(c Command, r *reaper) (*child, error) {
	if len(c.Argv) == 0 {
		return nil, errNoCommand
	}
	if r != nil && c.Alongside {
		c.Marker = cmp.Or(c.Marker, *r.marker.Load())
	}
	ch := &child{marker: runMarker(c.Marker), reaper: r}
	env := environment(c, ch.marker)
	path, err := LookPath(c.Argv[0], c.Dir, env)
	if err != nil {
		return nil, cmp.Or(checkDir(c.Dir), err)
	}
	if ch.streams, err = openStreams(c); err != nil {
		return nil, err
	}
	defer ch.streams.closeChildEnds()

	spawn := spawnAlone
	ch.tree = &tree{markers: []string{ch.marker}}
	if r != nil {
		spawn = r.spawn
	}
	if r != nil && !c.Alongside {
		r.claim(ch.tree)
	}
	catchIgnoredSignals()
	leader, exited, err := spawn(path, c.Argv, &syscall.ProcAttr{
		Dir:   c.Dir,
		Env:   env,
		Files: descriptors(ch.streams.childEnds, c.Inherit),
		Sys:   &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return nil, explainStart(path, c.Dir, err)
	}
	ch.pid, ch.exited = leader.PID, exited
	ch.tree.follow(leader)
	return ch, nil
}

// spawnAlone waits for its own pid only, and so steals from nobody.
func spawnAlone(path string, argv []string, attr *syscall.ProcAttr) (Identity, <-chan syscall.WaitStatus, error) {
	pid, err := syscall.ForkExec(path, argv, attr)
	if err != nil {
		return Identity{}, nil, err
	}
	id := identify(pid)
	exited := make(chan syscall.WaitStatus, 1)
	go func() {
		var status syscall.WaitStatus
		_, err := wait4(pid, &status, 0)
		if err != nil {
			status = unknownStatus
		}
		exited <- status
	}()
	return id, exited, nil
}

// unknownStatus reads as exit code -1: a status that was lost is not a success.
const unknownStatus = ^syscall.WaitStatus(0)

func wait4(pid int, status *syscall.WaitStatus, options int) (int, error) {
	for {
		got, err := syscall.Wait4(pid, status, options, nil)
		if !errors.Is(err, syscall.EINTR) {
			return got, err
		}
	}
}

// wait returns when the first process exits or has to be stopped.
func (ch *child) wait(ctx context.Context, c Command) Result {
	var deadline <-chan time.Time
	if c.Timeout > 0 {
		timer := time.NewTimer(c.Timeout)
		defer timer.Stop()
		deadline = timer.C
	}
	if c.Started != nil {
		c.Started(ch.tree.leader)
	}
	result := Result{ExitCode: -1}
	select {
	case status := <-ch.exited:
		result.setStatus(status)
	case <-deadline:
		result.TimedOut = true
	case <-ctx.Done():
		result.Cancelled = true
	}
	if result.stopped() && len(ch.exited) > 0 { // work that finished was not cut off
		result = Result{}
		result.setStatus(<-ch.exited)
	}
	return result
}

// stop ends the tree while its first process still runs.
func (ch *child) stop(result *Result) {
	_, result.Survivors = ch.tree.end()
	if slices.Contains(result.Survivors, ch.pid) || ch.collect(result) {
		return
	}
	// The process table hides it. A child that has not been waited for keeps its
	// pid, so this cannot hit a stranger.
	_ = syscall.Kill(-ch.pid, syscall.SIGKILL)
	if !ch.collect(result) {
		result.Survivors = append(result.Survivors, ch.pid)
	}
}

func (ch *child) collect(result *Result) bool {
	select {
	case status := <-ch.exited:
		result.setStatus(status)
		return true
	case <-time.After(killTime):
		return false
	}
}

func (ch *child) keep() {
	if ch.reaper != nil && ch.mayHaveLeftovers() {
		ch.reaper.keep(ch.marker)
	}
}

// mayHaveLeftovers spares the usual run a scan of the process table.
func (ch *child) mayHaveLeftovers() bool {
	return ch.reaper == nil || !adoptsOrphans || ch.reaper.reap()
}

// firstInherited is above the descriptors 3 to 9, which scripts reuse freely.
const firstInherited = 20

func descriptors(stdio [3]*os.File, inherit []*os.File) []uintptr {
	const closed = ^uintptr(0)
	fds := []uintptr{stdio[0].Fd(), stdio[1].Fd(), stdio[2].Fd()}
	for _, f := range inherit {
		for len(fds) < firstInherited {
			fds = append(fds, closed)
		}
		fds = append(fds, f.Fd())
	}
	return fds
}
