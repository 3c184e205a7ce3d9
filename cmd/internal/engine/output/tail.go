package output

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	tailLines = 10
	tailBytes = 1000

	// Text is cleaned only when this much has gathered, and then from its end, so
	// most of a flood is never looked at.
	rawLimit = 64 << 10
	// lineLimit is how much of one line's end is cleaned. It leaves room for escapes.
	lineLimit = 8 << 10
)

// A Tail keeps the last few lines written to it, fit to quote in a message. The
// zero value is ready to use, and it is safe for concurrent use.
type Tail struct {
	mu    sync.Mutex
	lines []string // clean, from before raw
	raw   []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for chunk := range slices.Chunk(p, rawLimit) {
		if t.raw = append(t.raw, chunk...); len(t.raw) >= rawLimit {
			unfinished := bytes.LastIndexByte(t.raw, '\n') + 1
			t.lines = lastLines(t.lines, t.raw[:unfinished])
			t.raw = slices.Delete(t.raw, 0, max(unfinished, len(t.raw)-lineLimit))
		}
	}
	return len(p), nil
}

// String returns the last 10 lines that are not blank, as plain and valid UTF-8.
// If they pass 1000 bytes, it returns "…" and their end.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return clip(strings.Join(lastLines(t.lines, t.raw), "\n"))
}

// lastLines returns the lines worth keeping of earlier followed by raw.
func lastLines(earlier []string, raw []byte) []string {
	var lines []string
	for size := 0; len(raw) > 0 && len(lines) < tailLines && size <= tailBytes; {
		start := bytes.LastIndexByte(raw, '\n') + 1
		if line := Plain(raw[max(start, len(raw)-lineLimit):]); line != "" {
			lines = append(lines, line)
			size += len(line)
		}
		raw = bytes.TrimRight(raw[:start], "\n")
	}
	slices.Reverse(lines)
	lines = slices.Concat(earlier, lines)
	return lines[max(0, len(lines)-tailLines):]
}

func clip(s string) string {
	const ellipsis = "…"
	if len(s) <= tailBytes {
		return s
	}
	start := len(s) - tailBytes + len(ellipsis)
	for !utf8.RuneStart(s[start]) {
		start++
	}
	return ellipsis + s[start:]
}
