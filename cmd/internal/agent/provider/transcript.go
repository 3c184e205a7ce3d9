package provider

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/provider/stream"
	"github.com/walle/walle/cmd/internal/model/words"
)

// NewTranscript returns a writer that turns a raw log into a conversation on w.
// Lines that are not a CLI's pass through. Close writes what it has held back.
func NewTranscript(w io.Writer) io.WriteCloser {
	t := &transcript{out: w}
	t.lines.Each = t.line
	return t
}

const (
	transcriptWidth = 200 // characters of a tool's call, or of a line that it returned
	resultLines     = 3
)

type transcript struct {
	out   io.Writer
	err   error // the first from out
	lines stream.Lines

	working  bool   // the agent has begun, so a warning is no longer about start-up
	saying   bool   // a message that comes in pieces has no line end yet
	said     bool   // the last event was the agent's words
	warnings int    // about start-up, not yet shown
	latest   string // a warning that is not yet counted or shown
}

func (t *transcript) Write(p []byte) (int, error) {
	_, _ = t.lines.Write(p) // it cannot fail
	return len(p), t.err
}

func (t *transcript) Close() error {
	t.lines.Flush()
	t.settle()
	return t.err
}

func (t *transcript) line(line []byte) {
	events, ok := stream.Parse(line)
	switch {
	case !ok && routine(string(line)):
		t.warnings++
	case !ok:
		t.print("%s\n", line)
	}
	for _, e := range events {
		t.event(e)
	}
}

func (t *transcript) event(e stream.Event) {
	switch e.Kind {
	case stream.Started:
		t.sortLatest()
		t.endMessage()
		t.write("== " + strings.TrimPrefix(e.Model+", session "+e.Session, ", ") + "\n")
		t.working, t.said = false, false
	case stream.Said:
		t.print("%s\n", strings.TrimSpace(e.Text))
		t.working, t.said = true, true
	case stream.Saying:
		if !t.saying {
			t.settle()
		}
		t.write(e.Text)
		t.working, t.said, t.saying = true, true, true
	case stream.Called:
		t.print("> %s: %s\n", e.Tool, words.Line(e.Text, transcriptWidth))
		t.working, t.said = true, false
	case stream.Returned:
		t.returned(e)
	case stream.Warned:
		t.warn(e.Text)
	case stream.Retrying:
		t.print("retrying: %s\n", words.Line(e.Text, maxError))
	case stream.Ended:
		t.ended(e)
	}
}

func (t *transcript) returned(e stream.Event) {
	text := strings.TrimSpace(e.Text)
	if e.Failed {
		text = strings.TrimSuffix("failed: "+text, ": ")
	}
	n := 0
	for line := range strings.Lines(text) {
		if n++; n <= resultLines {
			t.print("  %s\n", words.Line(line, transcriptWidth))
		}
	}
	if n > resultLines {
		t.print("  (%s)\n", words.Count(n-resultLines, "more line"))
	}
}

func (t *transcript) ended(e stream.Event) {
	switch {
	case e.Failed:
		if t.latest == e.Text { // Codex says it twice
			t.latest = ""
		}
		t.print("error: %s\n", words.Line(cmp.Or(e.Text, "it failed without saying why"), maxError))
	case !t.said && e.Text != "":
		t.print("%s\n", strings.TrimSpace(e.Text))
	}
	t.settle()
	t.working = false
}

// warn holds a warning back until it is clear that the next event does not repeat it.
func (t *transcript) warn(text string) {
	t.sortLatest()
	t.latest = text
}

// sortLatest never folds a word about an MCP server, as the agent then lacks its tools.
func (t *transcript) sortLatest() {
	switch {
	case t.latest == "":
	case t.working || strings.Contains(t.latest, "MCP"):
		t.endMessage()
		t.write("warning: " + words.Line(t.latest, maxError) + "\n")
	default:
		t.warnings++
	}
	t.latest = ""
}

// print starts a new line, after all that was held back.
func (t *transcript) print(format string, args ...any) {
	t.settle()
	t.write(fmt.Sprintf(format, args...))
}

func (t *transcript) settle() {
	t.sortLatest()
	t.endMessage()
	if t.warnings > 0 {
		t.write("(" + words.Count(t.warnings, "start-up warning") + ", shown by --raw)\n")
		t.warnings = 0
	}
}

func (t *transcript) endMessage() {
	if t.saying {
		t.write("\n")
		t.saying = false
	}
}

func (t *transcript) write(text string) {
	if t.err == nil {
		_, t.err = io.WriteString(t.out, text)
	}
}
