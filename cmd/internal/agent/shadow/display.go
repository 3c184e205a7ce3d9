package shadow

import (
	"errors"
	"io"
	"os"
	"sync"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

// maxFlush is far more than a pty holds, and so ends only the output of what never stops.
const maxFlush = 1 << 20

// A display passes the CLI's output on to the user's terminal, and to the mirror.
type display struct {
	pty    *os.File
	user   io.Writer
	mirror *mirror

	mu       sync.Mutex
	buffer   [32 << 10]byte
	scanner  scanner
	updating bool // inside a synchronized update
	bell     bool // is owed
	closed   bool
}

func (d *display) run() {
	for more := true; more; {
		more = readable(d.pty, nil) && d.flush()
	}
}

// flush passes on all that the CLI has written so far, and reports whether more may come.
func (d *display) flush() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for sent := 0; !d.closed && sent < maxFlush && readable(d.pty, &unix.Timeval{}); {
		n, err := d.pty.Read(d.buffer[:])
		d.pass(d.buffer[:n])
		d.closed, sent = err != nil, sent+n
	}
	return !d.closed
}

func (d *display) pass(p []byte) {
	_, _ = d.user.Write(p) // a terminal that has gone sends a hang-up, and until then the CLI must not block
	drawn := make([]byte, 0, len(p))
	for _, b := range p {
		// The emulator ends a string at any byte 0x9c, as in "✳", and would draw the rest of a window's title.
		if d.scanner.state != inString || b < utf8.RuneSelf {
			drawn = append(drawn, b)
		}
		switch string(d.scanner.step(b)) {
		case "\x1b[?2026h":
			d.updating = true
		case "\x1b[?2026l":
			d.updating = false
		}
	}
	d.mirror.write(drawn, d.scanner.between() && !d.updating)
	d.payBell()
}

// ring rings the bell, as soon as that cannot break a character or a sequence.
func (d *display) ring() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.bell = true
	d.payBell()
}

func (d *display) payBell() {
	if d.bell && !d.closed && d.scanner.between() {
		d.bell = false
		_, _ = d.user.Write([]byte{bel})
	}
}

// close passes on the last of the output. Nothing is written after it.
func (d *display) close() {
	d.flush()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
}

// readable waits for input, for ever if timeout is nil. On macOS, poll does not work on terminals.
func readable(f *os.File, timeout *unix.Timeval) (ready bool) {
	conn, err := f.SyscallConn()
	if err != nil {
		return false
	}
	_ = conn.Control(func(fd uintptr) { // it fails once f is closed
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			var set unix.FdSet
			set.Set(int(fd))
			var n int
			n, err = unix.Select(int(fd)+1, &set, nil, nil, timeout)
			ready = err == nil && n > 0
		}
	})
	return ready
}

// still reports whether the mirror's last frame has all that the CLI has written. It never waits.
func (d *display) still() bool {
	if !d.mu.TryLock() {
		return false
	}
	defer d.mu.Unlock()
	return !readable(d.pty, &unix.Timeval{}) && d.mirror.caughtUp()
}
