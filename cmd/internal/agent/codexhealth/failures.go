package codexhealth

import (
	"bytes"
	"cmp"
	"strings"
	"sync"
)

const (
	maxLine     = 1024 // bytes kept of a line; Codex names the server early
	maxFailures = 64
)

// The symptoms of an MCP server are what Codex has logged about it.
type symptoms uint8

const (
	late    symptoms = 1 << iota // a healthy server can be, and joins later in the turn
	retried                      // which may have worked
	broken
	signedOut
)

func (s symptoms) failed() bool { return s&(broken|signedOut) != 0 || s == late|retried }

// String describes a failure in none of Codex's text, which can quote URLs and headers.
func (s symptoms) String() string {
	switch {
	case s&signedOut != 0:
		return "needs a sign-in (codex mcp login)"
	case s&retried != 0:
		return "could not be reached"
	}
	return "failed to start"
}

// A failureLog finds the MCP servers that failed in Codex's stderr.
type failureLog struct {
	mu   sync.Mutex
	line []byte
	seen map[string]symptoms // by server
}

func (f *failureLog) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for piece := range bytes.Lines(p) {
		f.line = append(f.line, piece[:min(len(piece), maxLine-len(f.line))]...)
		if piece[len(piece)-1] == '\n' {
			f.endLine()
		}
	}
	return len(p), nil
}

// close hands over what was seen, an unfinished line included.
func (f *failureLog) close() map[string]symptoms {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.endLine()
	seen := f.seen
	f.seen = nil
	return seen
}

func (f *failureLog) endLine() {
	name, s := parseSymptom(string(f.line))
	f.line = f.line[:0]
	if name == "" || f.seen[name] == 0 && len(f.seen) == maxFailures {
		return
	}
	if f.seen == nil {
		f.seen = map[string]symptoms{}
	}
	f.seen[name] |= s
}

// parseSymptom returns the server that a log line complains of, or "".
func parseSymptom(line string) (name string, s symptoms) {
	if name := between(line, "required MCP servers failed to initialize: ", ": "); name != "" {
		return name, broken
	}
	if strings.Contains(line, "MCP initialize failed with a retryable error") {
		return between(line, "start_server_task{server_name=", "}"), retried
	}
	if _, name, ok := strings.Cut(line, "omitting MCP server without an exact ready client server_name="); ok {
		return strings.TrimSpace(name), broken
	}
	name = cmp.Or(between(line, `MCP server unavailable server_name="`, `"`), between(line, `MCP server startup failed server_name="`, `"`))
	switch {
	case strings.Contains(line, `reason="startup still pending`):
		return name, late
	case strings.Contains(line, `reason="authentication required`):
		return name, signedOut
	}
	return name, broken
}

func between(text, before, after string) string {
	_, rest, _ := strings.Cut(text, before)
	if inner, _, ok := strings.Cut(rest, after); ok {
		return inner
	}
	return ""
}
