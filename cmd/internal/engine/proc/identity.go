package proc

import (
	"os"
	"sync"
	"syscall"
)

// An Identity names one process for good, where a pid is soon used again.
type Identity struct {
	Boot  string `json:"boot"`
	PID   int    `json:"pid"`
	Start uint64 `json:"start"` // in the system's own unit
}

// Self returns this process's identity.
func Self() Identity { return identify(os.Getpid()) }

// Alive reports whether the process still runs. A zombie does not.
func (id Identity) Alive() bool {
	if id.PID <= 0 {
		return false
	}
	p, ok := lookup(id.PID)
	return ok && !p.zombie && p.identity() == id
}

// Signal signals the process, and no other that has its pid since. It returns
// os.ErrProcessDone if the process is gone.
func (id Identity) Signal(sig syscall.Signal) error {
	if id.PID <= 0 {
		return os.ErrProcessDone
	}
	// The handle is a pidfd where there are any. Taken before the check, it
	// cannot come to mean another process after it.
	handle, err := os.FindProcess(id.PID)
	if err != nil {
		return err
	}
	defer func() { _ = handle.Release() }()
	if !id.Alive() {
		return os.ErrProcessDone
	}
	return handle.Signal(sig)
}

// A process is one row of the system's process table.
type process struct {
	pid, parent, group, session int

	start   uint64
	ignored uint64 // a bit for each signal, from 1
	zombie  bool
}

func (p process) identity() Identity { return Identity{Boot: boot(), PID: p.pid, Start: p.start} }

func identify(pid int) Identity {
	p, _ := lookup(pid)
	p.pid = pid
	return p.identity()
}

// Boot returns what tells this boot of the machine from every other, or "" if that is unknown.
func Boot() string { return boot() }

var boot = sync.OnceValue(bootID)
