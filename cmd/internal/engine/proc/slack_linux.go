package proc

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// usualSlack is the kernel's default.
const usualSlack = 50 * time.Microsecond

// WithTimerSlack makes a process that start forks let its timers fire up to slack
// late. Go's runtime polls every 20 µs while it is busy, and in a process that
// mostly waits for the disk, those wake-ups cost more than a tenth of its time.
func WithTimerSlack(slack time.Duration, start func()) {
	runtime.LockOSThread() // the child takes its slack from the thread that forks it
	defer runtime.UnlockOSThread()
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(slack), 0, 0, 0)
	start()
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) // back to what the thread began with
}
