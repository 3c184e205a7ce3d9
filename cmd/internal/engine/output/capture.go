package output

import (
	"cmp"
	"io"
	"sync"

	"github.com/walle/walle/cmd/internal/engine/mask"
)

// A Capture masks a command's two streams, passes them on, and keeps their tails.
type Capture struct {
	masker         *mask.Masker
	mu             sync.Mutex // shared, so that both streams can go to one plain writer
	stdout, stderr stream
}

// NewCapture returns a Capture that writes to stdout and stderr, one call at a
// time, and ignores their errors. Any argument may be nil.
func NewCapture(m *mask.Masker, stdout, stderr io.Writer) *Capture {
	c := &Capture{masker: m}
	c.stdout.connect(c, stdout)
	c.stderr.connect(c, stderr)
	return c
}

// Stdout returns the writer for the command's standard output.
func (c *Capture) Stdout() io.Writer { return &c.stdout }

// Stderr returns the writer for the command's standard error.
func (c *Capture) Stderr() io.Writer { return &c.stderr }

// Close passes on what was held back, and returns the tail of standard error, or
// else of standard output. It does not close the writers that it was given.
func (c *Capture) Close() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stdout.masked.Close()
	c.stderr.masked.Close()
	// Removing escapes can put together a secret that colours had split.
	return clip(c.masker.String(cmp.Or(c.stderr.tail.String(), c.stdout.tail.String())))
}

type stream struct {
	mu     *sync.Mutex
	masked io.WriteCloser
	tail   Tail
}

func (s *stream) connect(c *Capture, to io.Writer) {
	s.mu, s.masked = &c.mu, c.masker.Writer(tee{&s.tail, to})
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.masked.Write(p)
}

// A tee fills a tail even when its other writer is missing or broken.
type tee struct {
	tail *Tail
	to   io.Writer
}

func (t tee) Write(p []byte) (int, error) {
	if t.to != nil {
		_, _ = t.to.Write(p)
	}
	return t.tail.Write(p)
}
