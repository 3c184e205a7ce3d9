package launch

import (
	"bytes"
	"strconv"
	"strings"
	"sync"
)

const (
	maxLine     = 1024 // bytes kept of a line; Codex names the server early
	maxFailures = 64
)

// A failureLog finds the MCP servers that failed in Codex's stderr.
type failureLog struct {
	mu     sync.Mutex
	line   []byte
	failed map[string]string // what happened, by server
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

// close hands over the failures seen, those in an unfinished line included.
func (f *failureLog) close() map[string]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.endLine()
	failed := f.failed
	f.failed = nil
	return failed
}

func (f *failureLog) endLine() {
	name, detail := parseFailure(string(f.line))
	f.line = f.line[:0]
	if name == "" || f.failed[name] != "" || len(f.failed) == maxFailures {
		return
	}
	if f.failed == nil {
		f.failed = map[string]string{}
	}
	f.failed[name] = describeFailure(detail)
}

// parseFailure returns the server that a log line says has failed, or "".
func parseFailure(line string) (name, detail string) {
	if _, rest, ok := strings.Cut(line, "required MCP servers failed to initialize: "); ok {
		name, detail, _ = strings.Cut(rest, ": ")
		return strings.TrimSpace(name), detail
	}
	for _, event := range []string{"unavailable", "startup failed"} {
		if _, rest, ok := strings.Cut(line, ": MCP server "+event+" server_name="); ok {
			quoted, _ := strconv.QuotedPrefix(rest)
			name, _ = strconv.Unquote(quoted)
			return name, rest[len(quoted):]
		}
	}
	return "", ""
}

// describeFailure uses none of Codex's text, which can quote URLs and headers.
func describeFailure(detail string) string {
	switch {
	case strings.Contains(detail, "authentication required"):
		return "needs a sign-in (codex mcp login)"
	case strings.Contains(detail, "still pending"):
		// Codex says no more than this of a server that is down.
		return "did not answer in time"
	}
	return "failed to start"
}
