package keeper

import (
	"bytes"
	"io"
)

// lines passes on whole lines, so that a stream of JSON and the warnings beside it
// do not cut into each other in the log.
type lines struct {
	w    io.Writer
	skip func(line []byte) bool
	rest []byte
}

func (l *lines) Write(p []byte) (int, error) {
	const longest = 1 << 20
	for piece := range bytes.Lines(p) {
		if l.rest = append(l.rest, piece...); piece[len(piece)-1] == '\n' || len(l.rest) > longest {
			l.flush()
		}
	}
	return len(p), nil
}

func (l *lines) flush() {
	if len(l.rest) > 0 && !l.skip(l.rest) {
		_, _ = l.w.Write(l.rest)
	}
	l.rest = l.rest[:0]
}
