package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/agent/provider/stream"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// hookTimeout is long because a hook blocks while its run is paused, and a CLI
// that tires of waiting runs the tool.
const hookTimeout = 24 * time.Hour

// A cli is all that differs between the agents' CLIs.
type cli struct {
	name, npm string
	prepare   func(Request) (launch, error)
	state     func(environ.Env) []string  // what it writes outside the workspace
	login     func(environ.Env) time.Time // when its login ends, or zero
	noSession string                      // what it says when there is nothing to resume
	// unknown is the class of a failure that it reports in words nobody knows.
	unknown run.Class
	// status, if set, returns the HTTP status behind an exit code, or 0.
	status func(exitCode int) int
	// hopeless, if set, picks out the retries that are not worth waiting for.
	hopeless func(notice string) bool
}

func cliOf(t spec.ProviderType) (cli, bool) {
	switch t {
	case spec.ClaudeCLI:
		return claude(), true
	case spec.CodexCLI:
		return codex(), true
	case spec.GeminiCLI:
		return gemini(), true
	}
	return cli{}, false
}

// A launch is how to start a CLI for one Request.
type launch struct {
	args    []string
	env     environ.Env
	journal *journal // nil if the output has it all
}

func (c cli) run(ctx context.Context, r Request) Result {
	program, err := programOf(r.Route.Provider, r.environment())
	if err != nil {
		return failure(run.ModelUnavailable, err.Error())
	}
	if strings.HasPrefix(r.Resume, "-") {
		return noSession(r.Resume)
	}
	l, err := c.prepare(r)
	if err != nil {
		return failure(run.WorkerDied, fmt.Sprintf("cannot launch %s: %v", c.name, err))
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	w := &watcher{cli: c, tally: tally{request: r}, journal: l.journal, stop: stop}
	exit, err := w.watch(running, proc.Command{Argv: slices.Concat(program, l.args), Dir: r.Dir, Env: l.env, Stdin: r.Prompt})
	if err != nil {
		return notStarted(ctx, r, err)
	}
	result := w.verdict(ctx, exit)
	if !result.ResumeFailed {
		result.Progress = w.final()
	}
	return result
}

func notStarted(ctx context.Context, r Request, err error) Result {
	if ctx.Err() != nil {
		return cutOff(ctx, r.Question)
	}
	return failure(run.WorkerDied, err.Error())
}

// A watcher reads a CLI's output and its journal as they grow.
type watcher struct {
	cli    cli
	stop   func() // ends the CLI
	stderr tail

	mu sync.Mutex
	tally
	journal *journal
}

func (w *watcher) watch(ctx context.Context, c proc.Command) (proc.Result, error) {
	stdout := &stream.Lines{Each: w.line}
	c.Stdout, c.Stderr = stdout, &w.stderr
	if w.journal != nil {
		w.journal.skip(w.request.Resume)
		defer w.look()
		defer poll(w.look)()
	}
	defer stdout.Flush()
	return w.request.Exec(ctx, c)
}

func (w *watcher) line(line []byte) {
	events, _ := stream.Parse(line)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, e := range events {
		switch {
		case e.Kind == stream.Started && w.journal != nil && e.Session != w.request.Resume:
			// Codex starts a new thread, without a word, if it does not know the name.
			w.journal = &journal{root: w.journal.root, pattern: w.journal.pattern, parse: w.journal.parse}
		case e.Kind == stream.Retrying && w.cli.hopeless != nil && w.cli.hopeless(e.Text):
			e = stream.Event{Kind: stream.Ended, Failed: true, Text: e.Text}
			w.stop()
		case e.Kind == stream.Ended:
			w.readJournal()
		}
		w.add(e)
	}
	w.request.see(w.progress())
}

func (w *watcher) look() {
	w.mu.Lock()
	defer w.mu.Unlock()
	before := w.meter.sum
	if w.readJournal(); w.meter.sum != before {
		w.request.see(w.progress())
	}
}

func (w *watcher) readJournal() {
	if w.journal != nil && w.journal.read(w.session, w.add) && w.end != nil && w.end.Failed {
		w.metered = true // if it has no response, that is because none came
	}
}
