// Package mask keeps known secrets out of text, however that text is cut into
// writes. It must not guess at secrets from the text itself, or alter anything else.
package mask

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

const replacement = "***"

// A Masker replaces secrets with "***". Secrets that overlap become one
// replacement. A nil Masker masks nothing. It is safe for concurrent use.
type Masker struct {
	patterns [][]byte
}

// New returns a Masker for the secrets, each line of them, and the ways in which
// shell traces and JSON quote them. It skips empty ones.
func New(secrets []string) *Masker {
	var all []string
	for _, secret := range secrets {
		all = append(all, forms(secret)...)
	}
	slices.Sort(all)
	m := &Masker{}
	for _, form := range slices.Compact(all) {
		if form != "" {
			m.patterns = append(m.patterns, []byte(form))
		}
	}
	return m
}

// String returns s with its secrets masked.
func (m *Masker) String(s string) string {
	if m == nil || len(m.patterns) == 0 {
		return s
	}
	var masked strings.Builder
	w := m.Writer(&masked)
	_, _ = w.Write([]byte(s)) // a Builder does not fail
	w.Close()
	return masked.String()
}

// Writer returns a writer that masks on the way to w, and holds back only bytes
// that could still begin a secret. Close lets those go, and does not close w.
// The writer is for one goroutine at a time.
func (m *Masker) Writer(w io.Writer) io.WriteCloser {
	if m == nil || len(m.patterns) == 0 {
		return passthrough{w}
	}
	return &writer{to: w, patterns: m.patterns, next: make([]int, len(m.patterns))}
}

type passthrough struct{ io.Writer }

func (passthrough) Close() error { return nil }

// window bounds the memory that one large write takes.
const window = 64 << 10

type writer struct {
	to       io.Writer
	patterns [][]byte

	text    []byte // not yet passed on
	covered int    // how much of text the last replacement already stands for
	next    []int  // where each pattern next occurs in text
	out     []byte
}

func (w *writer) Write(p []byte) (int, error) {
	written := 0
	for chunk := range slices.Chunk(p, window) {
		w.text = append(w.text, chunk...)
		if err := w.release(w.undecided()); err != nil {
			return written, err
		}
		written += len(chunk)
	}
	return written, nil
}

func (w *writer) Close() error { return w.release(len(w.text)) }

// undecided returns the first place where a secret may have begun but not ended.
func (w *writer) undecided() int {
	first := len(w.text)
	for _, pattern := range w.patterns {
		for i := max(0, len(w.text)-len(pattern)+1); i < first; i++ {
			if w.text[i] == pattern[0] && bytes.HasPrefix(pattern, w.text[i:]) {
				first = i
			}
		}
	}
	return first
}

// release passes on text[:limit], masking every secret that starts there.
func (w *writer) release(limit int) error {
	for i := range w.patterns {
		w.seek(i, 0)
	}
	out, done := w.out[:0], w.covered
	for start := slices.Min(w.next); start < limit; start = slices.Min(w.next) {
		if start >= done {
			out = append(append(out, w.text[done:start]...), replacement...)
		}
		i := slices.Index(w.next, start)
		done = max(done, start+len(w.patterns[i]))
		w.seek(i, start+1)
	}
	out = append(out, w.text[min(done, limit):limit]...)
	w.out, w.covered = out, max(0, done-limit)
	w.text = slices.Delete(w.text, 0, limit)
	if len(w.out) == 0 {
		return nil
	}
	_, err := w.to.Write(w.out)
	return err
}

func (w *writer) seek(i, from int) {
	w.next[i] = len(w.text)
	if at := bytes.Index(w.text[from:], w.patterns[i]); at >= 0 {
		w.next[i] = from + at
	}
}
