package proc

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// catchIgnoredSignals goes on ignoring signals, but by catching them: exec
// resets a caught signal to its default, and passes an ignored one on.
func catchIgnoredSignals() {
	catchIgnoredStops()
	for sig := syscall.SIGHUP; sig < 32; sig++ {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
}

var stopsCaught sync.Once

// catchIgnoredStops asks the kernel, because the Go runtime does not know which
// job control signals it was started with ignored.
func catchIgnoredStops() {
	stopsCaught.Do(func() {
		self, _ := lookup(os.Getpid())
		for _, sig := range []syscall.Signal{syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU} {
			if self.ignored&(1<<(sig-1)) != 0 {
				signal.Notify(make(chan os.Signal, 1), sig)
			}
		}
	})
}
