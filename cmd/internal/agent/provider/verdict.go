package provider

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/walle/walle/cmd/internal/agent/provider/fault"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
)

// verdict goes by the CLI's last event and not by its exit code, which can be 0
// for a failure.
func (w *watcher) verdict(ctx context.Context, exit proc.Result) Result {
	switch end := w.end; {
	case w.request.Resume != "" && w.session == "" && w.lostSession():
		return noSession(w.request.Resume)
	case end != nil && !end.Failed && w.answered && w.progress().Text != "":
		return Result{}
	case end != nil && !end.Failed:
		return failure(run.WorkerDied, w.cli.name+" ended with an empty result")
	case ctx.Err() != nil && (end == nil || end.Class == run.WorkerDied):
		return cutOff(ctx, w.request.Question)
	case end != nil:
		return w.reported(exit)
	}
	return w.unreported(exit)
}

func (w *watcher) lostSession() bool {
	said := w.stderr.String()
	if w.end != nil {
		said += w.end.Text
	}
	return strings.Contains(said, w.cli.noSession)
}

func noSession(id string) Result {
	r := failure(run.TaskFailed, fmt.Sprintf("there is no session %s to resume", id))
	r.ResumeFailed = true
	return r
}

// reported classes a failure that the CLI described.
func (w *watcher) reported(exit proc.Result) Result {
	text := cmp.Or(w.end.Text, w.stderr.complaint(), w.cli.name+" failed without saying why")
	class := cmp.Or(w.end.Class, fault.Classify(cmp.Or(w.end.Status, w.statusOf(exit)), text), w.cli.unknown)
	r := failure(class, text)
	switch {
	case !w.limited.IsZero() && (class == run.RateLimited || class == run.QuotaExceeded):
		r.Class, r.RetryAfter = run.QuotaExceeded, max(0, time.Until(w.limited))
	case class.OfRoute():
		r.RetryAfter = fault.Wait(text)
	}
	return r
}

// unreported classes a launch that gave no result. Once a session has begun,
// stderr is about tools and servers as much as about the model, and proves nothing.
func (w *watcher) unreported(exit proc.Result) Result {
	said, class := w.stderr.complaint(), run.WorkerDied
	switch {
	case w.retrying != "":
		said, class = w.retrying, cmp.Or(fault.Classify(0, w.retrying), class)
	case w.session != "" || exit.ExitCode <= 0 || strings.Contains(said, "MCP"):
	case cannotRun(exit):
		class = run.ModelUnavailable
	default:
		class = cmp.Or(fault.Classify(w.statusOf(exit), said), class)
	}
	return failure(class, withDetail(fmt.Sprintf("%s gave no result (%s)", w.cli.name, exit), said))
}

func (w *watcher) statusOf(exit proc.Result) int {
	if w.cli.status == nil {
		return 0
	}
	return w.cli.status(exit.ExitCode)
}

// cannotRun reports a shell's word that a program is missing or not executable.
func cannotRun(exit proc.Result) bool { return exit.ExitCode == 126 || exit.ExitCode == 127 }

func withDetail(summary, detail string) string {
	if detail == "" {
		return summary
	}
	return summary + ": " + detail
}

// A tail is a writer that keeps the last of what it is given.
type tail struct{ kept []byte }

const tailSize = 8 << 10

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p[max(0, len(p)-tailSize):]...)
	t.kept = slices.Delete(t.kept, 0, max(0, len(t.kept)-tailSize))
	return len(p), nil
}

// String leaves out a first word that was cut, since half a secret cannot be masked.
func (t *tail) String() string {
	text := strings.ToValidUTF8(string(t.kept), "")
	if len(t.kept) == tailSize {
		text = strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
	}
	return text
}

var colour = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*m") })

// complaint returns the last few lines that are neither a routine warning nor a stack frame.
func (t *tail) complaint() string {
	lines := slices.DeleteFunc(strings.Split(colour().ReplaceAllString(t.String(), ""), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(line, "    at ") || routine(line)
	})
	return strings.Join(lines[max(0, len(lines)-3):], "\n")
}

// routine reports whether a line is one that the CLIs print on stderr when all is well.
func routine(line string) bool {
	return slices.ContainsFunc([]string{
		"WARNING: proceeding, even though", "WARNING: This thread is configured", "- To review requests", "- To change the thread's", "- To disable approval",
		"Reading prompt from stdin", "Reading additional input from stdin", "[claude-code:", "Warning: no stdin data",
		"Warning: 256-color", "Warning: True color", "Warning: Basic terminal", "YOLO mode is enabled", "Ripgrep is not available", "Loaded cached credentials",
	}, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}
