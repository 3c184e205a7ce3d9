package proc

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A reaper does all the waiting for children of this process.
type reaper struct {
	turn   chan struct{}          // full during a Run
	marker atomic.Pointer[string] // from MarkAlongside

	// mu is held from fork until the child is registered, so that no child is
	// reaped before its identity has been read.
	mu        sync.Mutex
	waiting   map[int]chan<- syscall.WaitStatus
	childless chan struct{} // made by a waiter, and closed when the last child is reaped
	kept      []string      // markers of the Runs whose children were kept
}

func startReaper() *reaper {
	r := &reaper{turn: make(chan struct{}, 1), waiting: map[int]chan<- syscall.WaitStatus{}}
	r.marker.Store(new(""))
	exits := make(chan os.Signal, 1)
	signal.Notify(exits, syscall.SIGCHLD)
	go func() {
		for range exits {
			r.reap()
		}
	}()
	return r
}

func (r *reaper) spawn(path string, argv []string, attr *syscall.ProcAttr) (Identity, <-chan syscall.WaitStatus, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var pid int
	var err error
	WithTimerSlack(usualSlack, func() { pid, err = syscall.ForkExec(path, argv, attr) }) // a job gets none of its keeper's
	if err != nil {
		return Identity{}, nil, err
	}
	exited := make(chan syscall.WaitStatus, 1)
	r.waiting[pid] = exited
	return identify(pid), exited, nil
}

// reap collects the children that have exited, and reports whether any are left.
func (r *reaper) reap() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, err := wait4(-1, &status, syscall.WNOHANG)
		if err != nil && r.childless != nil {
			close(r.childless)
			r.childless = nil
		}
		if err != nil || pid == 0 {
			return err == nil
		}
		if exited, ok := r.waiting[pid]; ok {
			exited <- status
			delete(r.waiting, pid)
		}
	}
}

// wait returns when there are no descendants, or at the limit.
func (r *reaper) wait(limit <-chan time.Time) {
	for {
		childless := r.whenChildless()
		if !r.hasOffspring() {
			return
		}
		var again <-chan time.Time
		if !adoptsOrphans { // an orphan's exit is announced to somebody else
			childless, again = nil, time.After(time.Second)
		}
		select {
		case <-childless:
		case <-again:
		case <-limit:
			return
		}
	}
}

func (r *reaper) whenChildless() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.childless == nil {
		r.childless = make(chan struct{})
	}
	return r.childless
}

func (r *reaper) keep(marker string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept = append(r.kept, marker)
}

func (r *reaper) keptMarkers() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.kept)
}

func (r *reaper) offspring() *tree {
	if adoptsOrphans {
		return &tree{reaper: r}
	}
	return &tree{reaper: r, markers: r.keptMarkers()}
}

func (r *reaper) hasOffspring() bool {
	return r.reap() || !adoptsOrphans && len(r.offspring().find()) > 0
}

// claim gives t every descendant to come, but for those that are here already
// and what they go on to start.
func (r *reaper) claim(t *tree) {
	if !adoptsOrphans {
		return
	}
	t.reaper, t.markers = r, nil
	if !r.reap() {
		return
	}
	earlier := r.offspring()
	for _, p := range earlier.find() {
		earlier.sessions[p.session] = true
	}
	earlier.reaper, earlier.markers = nil, r.keptMarkers()
	t.spared = earlier
}
