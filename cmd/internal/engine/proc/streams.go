package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// settleTime is how long output may go on after the first process has exited.
// It lets the filter in `exec > >(tee log)` pass on the script's last words.
const settleTime = 100 * time.Millisecond

// streams are a command's standard input, output and error.
type streams struct {
	childEnds [3]*os.File
	stdin     *os.File // our end; nil for empty input
	pumps     []*pump
}

func openStreams(c Command) (*streams, error) {
	s := &streams{}
	var errs [3]error
	s.childEnds[0], errs[0] = s.input(c)
	s.childEnds[1], errs[1] = s.output(c.Stdout)
	s.childEnds[2], errs[2] = s.output(c.Stderr)
	for _, err := range errs {
		if err != nil {
			s.closeChildEnds()
			return nil, fmt.Errorf("cannot set up the command's input and output: %w", err)
		}
	}
	return s, nil
}

func (s *streams) input(c Command) (*os.File, error) {
	from := c.Input
	if from == nil {
		if c.Stdin == "" {
			return os.Open(os.DevNull)
		}
		from = strings.NewReader(c.Stdin)
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.stdin = w
	go func() {
		defer w.Close()
		_, _ = io.Copy(w, from) // a command need not read its input
	}()
	return r, nil
}

func (s *streams) output(to io.Writer) (*os.File, error) {
	if to == nil {
		return os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &pump{pipe: r, delivered: make(chan struct{})}
	s.pumps = append(s.pumps, p)
	go p.run(to)
	return w, nil
}

// closeChildEnds leaves the pipes to the child. If there is none, the
// goroutines on our ends stop by themselves.
func (s *streams) closeChildEnds() {
	for _, f := range s.childEnds {
		f.Close()
	}
}

// settle waits briefly for the end of the output.
func (s *streams) settle() {
	limit := time.After(settleTime)
	for _, p := range s.pumps {
		select {
		case <-p.delivered:
		case <-limit:
			return
		}
	}
}

// finish delivers what has been written so far, whoever still holds the pipes.
func (s *streams) finish() {
	if s.stdin != nil {
		s.stdin.Close()
	}
	for _, p := range s.pumps {
		_ = p.pipe.SetReadDeadline(time.Unix(1, 0)) // fails only if the pump is already done
		<-p.delivered
	}
}

// A pump empties one pipe for as long as anything can write to it.
type pump struct {
	pipe      *os.File
	delivered chan struct{} // closed after the last call to the writer
}

type buffer [64 << 10]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func (p *pump) run(to io.Writer) {
	defer p.pipe.Close()
	held := errors.Is(drain(to, p.pipe), os.ErrDeadlineExceeded)
	if held {
		_ = p.pipe.SetReadDeadline(time.Time{})
		_ = drain(to, io.LimitReader(p.pipe, p.unread()))
	}
	close(p.delivered)
	if held { // a kept child would block on a full pipe, and die on a closed one
		_ = drain(io.Discard, p.pipe)
	}
}

// unread returns how many bytes are in the pipe now.
func (p *pump) unread() int64 {
	var n int
	if conn, err := p.pipe.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { n, _ = unix.IoctlGetInt(int(fd), fionread) })
	}
	return int64(n)
}

// drain copies until reading fails. A failed write must not block the command.
func drain(to io.Writer, from io.Reader) error {
	buf := buffers.Get().(*buffer)
	defer buffers.Put(buf)
	for {
		n, err := from.Read(buf[:])
		if n > 0 {
			_, _ = to.Write(buf[:n])
		}
		if err != nil {
			return err
		}
	}
}
