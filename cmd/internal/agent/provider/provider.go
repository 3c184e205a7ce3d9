// Package provider makes one launch of an agent's CLI, or one call to a model's
// API, and says what came of it. It never retries, never picks another route,
// keeps no state, and leaves the CLIs' own settings as it finds them.
package provider

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

// A Request is one prompt for one route.
type Request struct {
	Route  spec.Route
	Prompt string
	Dir    string   // where it works
	Temp   string   // a private folder for settings and usage files, which the launch can write
	Env    []string // the last value of a name wins; the Provider's own are added
	Args   []string // more arguments for a CLI

	Resume  string    // a session to continue, or ""
	Resumed run.Usage // what that session had used, for a CLI that reports running totals

	Tools    []string // in Claude Code's syntax; nil for all
	Plan     bool     // read-only
	ReadOnly bool     // Exec itself keeps the workspace from being written
	Question bool     // no tools
	Hook     []string // a command to ask before every tool call, or nil; if it fails, the call is denied

	// Exec runs a process, as proc.Run does.
	Exec func(ctx context.Context, c proc.Command) (proc.Result, error)
	// Seen may be nil. It is called as output arrives, never concurrently, and
	// never after Run returns.
	Seen func(Progress)
}

// Progress is what is known of a launch so far.
type Progress struct {
	Session  string
	Usage    run.Usage // of this launch alone; never its Actions
	ToolsRun int       // as the CLI itself tells, whether or not its hook was asked
	Text     string    // the agent's latest words, and in the end its answer
}

// A Result is how a launch ended.
type Result struct {
	Progress
	Class        run.Class     // "" on success
	Error        string        // not masked, and so not cut short: a cut could split a secret
	Guessed      bool          // nothing said what went wrong, or when
	RetryAfter   time.Duration // how long the vendor asked for, or 0
	ResumeFailed bool          // there is no such session, and nothing ran
}

// Run makes the launch or call. If ctx ends first the class is WorkerDied, except
// that a single question that misses its deadline is a Timeout.
func Run(ctx context.Context, r Request) Result {
	p := r.Route.Provider
	if err := checkKey(p, r.environment()); err != nil {
		return failure(run.AuthError, err.Error())
	}
	if c, ok := cliOf(p.Type); ok {
		return c.run(ctx, r)
	}
	if a, ok := apiOf(p.Type); ok {
		return a.call(ctx, r)
	}
	if p.Type == spec.CommandProvider {
		return runCommand(ctx, r)
	}
	return failure(run.ModelUnavailable, fmt.Sprintf("provider %s has the unknown type %q", p.Name, p.Type))
}

// ReportsCost reports whether the cost of a launch that ends by itself will be
// known. A command may give one too, but nothing says so beforehand.
func ReportsCost(r spec.Route) bool {
	_, priced := priceOf(r)
	return priced || r.Provider.Type == spec.ClaudeCLI
}

const maxError = 600 // characters, of text that is already masked

func failure(class run.Class, message string) Result {
	return Result{Class: class, Error: words.Line(message, math.MaxInt)}
}

// cutOff is the failure of a launch whose context ended.
func cutOff(ctx context.Context, question bool) Result {
	if question && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return failure(run.Timeout, "no answer came in time")
	}
	return failure(run.WorkerDied, "it was stopped before it finished")
}

func (r Request) see(p Progress) {
	if r.Seen != nil {
		r.Seen(p)
	}
}
