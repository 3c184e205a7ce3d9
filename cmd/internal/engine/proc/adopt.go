package proc

import (
	"fmt"
	"sync"
	"sync/atomic"
)

var (
	adopter   atomic.Pointer[reaper] // nil without Adopt
	adoptOnce sync.Once
	errAdopt  error
)

// Adopt makes this process the parent of its orphaned descendants, so that
// nothing escapes a Run. From then on Runs take turns, every descendant that an
// earlier Run did not leave belongs to the current one, and exec.Cmd must not be
// used, because its exit status would be taken from it.
//
// macOS has no such adoption, so there a tree is still found by its marker.
func Adopt() error {
	adoptOnce.Do(func() {
		if err := becomeSubreaper(); err != nil {
			errAdopt = fmt.Errorf("cannot adopt orphaned processes: %w", err)
			return
		}
		adopter.Store(startReaper())
	})
	return errAdopt
}

// MarkAlongside gives a Marker to all that an adopting process goes on to run Alongside
// without one, so that EndLeftovers finds those too if this process is lost.
func MarkAlongside(marker string) {
	if r := adopter.Load(); r != nil {
		r.marker.Store(&marker)
	}
}

// HasChildren reports whether anything that an adopting process kept still lives.
func HasChildren() bool {
	r := adopter.Load()
	return r != nil && r.hasOffspring()
}

// EndChildren ends all descendants of an adopting process, as a timeout would.
func EndChildren() (survivors []int) {
	if HasChildren() {
		_, survivors = adopter.Load().offspring().end()
	}
	return survivors
}

// KillChildren is EndChildren with no grace, and does not wait.
func KillChildren() {
	if HasChildren() {
		t := adopter.Load().offspring()
		t.kill(t.find(), map[Identity]bool{})
	}
}

// WaitChildren blocks until an adopting process has no descendants.
func WaitChildren() {
	if r := adopter.Load(); r != nil {
		r.wait(nil)
	}
}
