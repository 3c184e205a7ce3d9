package stream

import "bytes"

// maxLine is far above any answer. Only a tool's output, such as an image, passes it.
const maxLine = 4 << 20

// Lines is a writer that hands on a line at a time, without its line end. It cuts
// a line of more than 4 MiB short, so that its memory is bounded.
type Lines struct {
	Each func(line []byte) // must not keep line
	held []byte
}

func (l *Lines) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		part, after, whole := bytes.Cut(rest, []byte("\n"))
		l.held = append(l.held, part[:min(len(part), maxLine-len(l.held))]...)
		if whole {
			l.handOn()
		}
		rest = after
	}
	return len(p), nil
}

// Flush hands on a last line that has no line end.
func (l *Lines) Flush() {
	if len(l.held) > 0 {
		l.handOn()
	}
}

func (l *Lines) handOn() {
	l.Each(bytes.TrimSuffix(l.held, []byte("\r")))
	l.held = l.held[:0]
}
