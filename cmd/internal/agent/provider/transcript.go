package provider

import (
	"cmp"
	"io"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/provider/stream"
	"github.com/walle/walle/cmd/internal/model/words"
)

// NewTranscript returns a writer that turns a raw log into a conversation on w.
// Lines that are not a CLI's pass through. Close writes what it has held back.
func NewTranscript(w io.Writer) io.WriteCloser {
	var t *transcript
	t = newTranscript(func(_ Entry, _ bool, text string) {
		if t.err == nil {
			_, t.err = io.WriteString(w, text)
		}
	})
	return t
}

func newTranscript(show func(e Entry, continues bool, text string)) *transcript {
	t := &transcript{show: show}
	t.lines.Each = t.line
	return t
}

const (
	transcriptWidth = 200 // characters of a tool's call, or of a line that it returned
	resultLines     = 3
)

type transcript struct {
	// show is given each entry, or the next piece of one, and how it reads as text.
	show  func(e Entry, continues bool, text string)
	err   error // the first from showing
	lines stream.Lines

	working  bool     // the agent has begun, so a warning is no longer about start-up
	saying   bool     // a message that comes in pieces has no line end yet
	said     bool     // the last event was the agent's words
	warnings []string // about start-up, not yet shown
	latest   string   // a warning that is not yet counted or shown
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
		t.warnings = append(t.warnings, string(line))
	case !ok:
		t.print(EntryOutput, "", string(line))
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
		t.write(EntrySession, "== ", strings.TrimPrefix(e.Model+", session "+e.Session, ", "))
		t.working, t.said = false, false
	case stream.Said:
		t.print(EntrySaid, "", strings.TrimSpace(e.Text))
		t.working, t.said = true, true
	case stream.Saying:
		if !t.saying {
			t.settle()
		}
		t.show(Entry{Kind: EntrySaid, Text: e.Text}, t.saying, e.Text)
		t.working, t.said, t.saying = true, true, true
	case stream.Called:
		t.settle()
		t.show(Entry{EntryCall, e.Tool, e.Text}, false, "> "+e.Tool+": "+words.Line(e.Text, transcriptWidth)+"\n")
		t.working, t.said = true, false
	case stream.Returned:
		t.returned(e)
	case stream.Warned:
		t.warn(e.Text)
	case stream.Retrying:
		t.print(EntryRetry, "retrying: ", words.Line(e.Text, maxError))
	case stream.Ended:
		t.ended(e)
	}
}

func (t *transcript) returned(e stream.Event) {
	text := strings.TrimSpace(e.Text)
	if e.Failed {
		text = strings.TrimSuffix("failed: "+text, ": ")
	}
	if text == "" {
		return
	}
	n, brief := 0, ""
	for line := range strings.Lines(text) {
		if n++; n <= resultLines {
			brief += "  " + words.Line(line, transcriptWidth) + "\n"
		}
	}
	if n > resultLines {
		brief += "  (" + words.Count(n-resultLines, "more line") + ")\n"
	}
	t.settle()
	t.show(Entry{Kind: EntryResult, Text: text}, false, brief)
}

func (t *transcript) ended(e stream.Event) {
	switch {
	case e.Failed:
		if t.latest == e.Text { // Codex says it twice
			t.latest = ""
		}
		t.print(EntryError, "error: ", words.Line(cmp.Or(e.Text, "it failed without saying why"), maxError))
	case !t.said && e.Text != "":
		t.print(EntrySaid, "", strings.TrimSpace(e.Text))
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
		t.write(EntryWarning, "warning: ", words.Line(t.latest, maxError))
	default:
		t.warnings = append(t.warnings, words.Line(t.latest, maxError))
	}
	t.latest = ""
}

// print starts a new line, after all that was held back.
func (t *transcript) print(kind EntryKind, prefix, text string) {
	t.settle()
	t.write(kind, prefix, text)
}

func (t *transcript) settle() {
	t.sortLatest()
	t.endMessage()
	if len(t.warnings) > 0 {
		t.show(Entry{Kind: EntryFolded, Text: strings.Join(t.warnings, "\n")}, false, "("+words.Count(len(t.warnings), "start-up warning")+", shown by --raw)\n")
		t.warnings = nil
	}
}

func (t *transcript) endMessage() {
	if t.saying {
		t.show(Entry{}, false, "\n")
		t.saying = false
	}
}

func (t *transcript) write(kind EntryKind, prefix, text string) {
	t.show(Entry{Kind: kind, Text: text}, false, prefix+text+"\n")
}
