package soak

import (
	"sync"
	"time"
)

const (
	beatEvery = 250 * time.Millisecond
	longGap   = 10 * time.Second // between two beats, is more than a busy machine explains
)

// A stopwatch counts only the time in which this process was running. No one
// clock tells that: the monotonic one stands still while a laptop sleeps, but
// not while the process is stopped or a virtual machine is paused.
type stopwatch struct {
	stopped chan struct{}

	mu   sync.Mutex
	last time.Time
	ran  time.Duration
	gaps []Gap
}

func startStopwatch() *stopwatch {
	w := &stopwatch{stopped: make(chan struct{}), last: time.Now()}
	go func() {
		for {
			select {
			case <-w.stopped:
				return
			case <-time.After(beatEvery):
				w.beat(time.Now)
			}
		}
	}()
	return w
}

func (w *stopwatch) stop() { close(w.stopped) }

// beat reads the clock under the lock, so that two beats cannot cross.
func (w *stopwatch) beat(clock func() time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := clock()
	if monotonic, wall := now.Sub(w.last), now.Round(0).Sub(w.last); max(monotonic, wall) > longGap {
		w.gaps = append(w.gaps, Gap{"sleep", stamp(w.last), stamp(now)})
	} else {
		w.ran += max(monotonic, 0)
	}
	w.last = now
}

// lap returns the running time and the gaps since the lap before.
func (w *stopwatch) lap() (ran time.Duration, gaps []Gap) {
	w.beat(time.Now)
	w.mu.Lock()
	defer w.mu.Unlock()
	ran, gaps, w.ran, w.gaps = w.ran, w.gaps, 0, nil
	return ran, gaps
}
