// Package proc runs a command as a tree of processes, and ends all of that tree.
// It must signal nothing that walle did not start, so it never trusts a bare
// pid, and it does not interpret what a command prints.
package proc

import (
	"context"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A Command says what to run, and within what limits.
type Command struct {
	Argv  []string // Argv[0] is found as by LookPath
	Dir   string   // empty for this process's folder
	Env   []string // nil for this process's; of two values for a name, the last wins
	Stdin string
	// Input, unless nil, takes the place of Stdin, for a conversation. It is read
	// until it ends, which may be after Run returns.
	Input io.Reader

	// Stdout and Stderr may be nil, and may be called at the same time. They are
	// never called after Run returns, and their errors are theirs to report.
	Stdout, Stderr io.Writer

	Timeout time.Duration // 0 for none
	Marker  string        // how WALLE_MARKER starts, for EndLeftovers; random if empty
	Inherit []*os.File    // passed as descriptors 20 and up

	// Alongside lets it run while others do in a process that adopts orphans. Its
	// tree is then known only by marker and session, so the caller should end
	// with EndChildren.
	Alongside bool

	// KeepChildren says whether what is left lives on, once the first process
	// has exited by itself. Nil means never.
	KeepChildren func(Result) bool
	// Started is told the first process's identity. Run waits for it to return.
	Started func(Identity)
}

// A Result says how a command's first process ended.
type Result struct {
	ExitCode            int // -1 if it did not exit by itself
	Signal              syscall.Signal
	TimedOut, Cancelled bool
	Survivors           []int // pids that could not be ended
}

// OK reports whether the command exited with code 0 before it was told to stop.
func (r Result) OK() bool { return r.ExitCode == 0 && !r.stopped() }

func (r Result) stopped() bool { return r.TimedOut || r.Cancelled }

func (r Result) String() string {
	switch {
	case r.TimedOut:
		return "timed out"
	case r.Cancelled:
		return "cancelled"
	case r.Signal == 0:
		return fmt.Sprintf("exit code %d", r.ExitCode)
	case unix.SignalName(r.Signal) == "":
		return fmt.Sprintf("killed by signal %d", r.Signal)
	}
	return "killed by " + unix.SignalName(r.Signal)
}

func (r *Result) setStatus(status syscall.WaitStatus) {
	r.ExitCode = status.ExitStatus()
	if status.Signaled() {
		r.Signal = status.Signal()
	}
}

// Run runs c in a session of its own, and returns when its first process has
// exited and the rest are ended or kept. On a timeout, or when ctx is done, the
// whole tree gets TERM, and KILL 5 s later. An error means that nothing started.
func Run(ctx context.Context, c Command) (Result, error) {
	r := adopter.Load()
	if r != nil && !c.Alongside {
		select {
		case r.turn <- struct{}{}:
			defer func() { <-r.turn }()
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return Result{ExitCode: -1, Cancelled: true}, nil
	}
	ch, err := start(c, r)
	if err != nil {
		return Result{ExitCode: -1}, err
	}
	defer ch.streams.finish()

	result := ch.wait(ctx, c)
	switch {
	case result.stopped():
		ch.stop(&result)
	case c.KeepChildren != nil && c.KeepChildren(result):
		ch.keep()
	case ch.mayHaveLeftovers():
		ch.streams.settle()
		_, result.Survivors = ch.tree.end()
	}
	return result, nil
}
