package provider

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/agent/provider/fault"
	"github.com/walle/walle/cmd/internal/agent/provider/stream"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// A report is what a command may write to WALLE_USAGE_FILE, at any time.
type report struct {
	Input       *int64    `json:"input_tokens"` // without the cache
	Output      *int64    `json:"output_tokens"`
	CacheRead   *int64    `json:"cache_read_tokens"`
	CacheWrite  *int64    `json:"cache_write_tokens"`
	CostUSD     *float64  `json:"cost_usd"`
	Turns       *int      `json:"turns"`
	Class       run.Class `json:"error_class"`
	RetryAfterS float64   `json:"retry_after_s"`
}

// usage takes a negative figure as none, so that no command can refill a budget.
func (r report) usage(route spec.Route) (u run.Usage) {
	count := func(n *int64) int64 { return min(max(0, *cmp.Or(n, new(int64))), 1<<50) }
	if cmp.Or(r.Input, r.Output, r.CacheRead, r.CacheWrite) != nil {
		u = usageOf(stream.Tokens{Input: count(r.Input), Output: count(r.Output), CacheRead: count(r.CacheRead), CacheWrite: count(r.CacheWrite)}, route)
	}
	if r.CostUSD != nil && *r.CostUSD >= 0 {
		u.CostUSD = r.CostUSD
	}
	if r.Turns != nil && *r.Turns >= 0 {
		u.Turns = r.Turns
	}
	return u
}

// class returns the reported class if it is one that a command may claim.
func (r report) class() run.Class {
	switch r.Class {
	case run.Network, run.Timeout, run.ProviderUnavailable, run.RateLimited, run.AuthError,
		run.QuotaExceeded, run.ModelUnavailable, run.TaskFailed, run.WorkerDied:
		return r.Class
	}
	return ""
}

// A command is a launch of a provider that is any program.
type command struct {
	request   Request
	usageFile string
	stderr    tail

	mu     sync.Mutex
	answer strings.Builder
	stdout tail
	report report
}

func runCommand(ctx context.Context, r Request) Result {
	env := connect(r.environment(), r.Route.Provider, "WALLE_BASE_URL", "WALLE_API_KEY")
	argv, err := programOf(r.Route.Provider, env)
	if err != nil {
		return failure(run.ModelUnavailable, err.Error())
	}
	folder, err := os.MkdirTemp(r.Temp, "usage-") // a new one, so that no earlier launch's file is read
	if err != nil {
		return notStarted(ctx, r, err)
	}
	defer os.RemoveAll(folder)
	c := &command{request: r, usageFile: filepath.Join(folder, "usage.json")}
	env = append(env, "WALLE_MODEL="+r.Route.Model, "WALLE_USAGE_FILE="+c.usageFile)

	stop := poll(c.look)
	exit, err := r.Exec(ctx, proc.Command{Argv: append(argv, r.Args...), Dir: r.Dir, Env: env, Stdin: r.Prompt, Stdout: c, Stderr: &c.stderr})
	stop()
	if err != nil {
		return notStarted(ctx, r, err)
	}
	c.look()
	result := c.verdict(ctx, exit)
	result.Progress = c.progress()
	result.Usage.Incomplete = killed(exit)
	return result
}

// Write takes the command's stdout.
func (c *command) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answer.Write(p[:min(len(p), maxAnswer-c.answer.Len())])
	c.request.see(c.progress())
	return c.stdout.Write(p)
}

// look keeps the last good report, since the file may be caught half written.
func (c *command) look() {
	var latest report
	if readJSON(c.usageFile, &latest) != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !reflect.DeepEqual(latest, c.report) {
		c.report = latest
		c.request.see(c.progress())
	}
}

func (c *command) progress() Progress {
	return Progress{Usage: c.report.usage(c.request.Route), Text: strings.TrimSpace(c.answer.String())}
}

func (c *command) verdict(ctx context.Context, exit proc.Result) Result {
	switch {
	case exit.Cancelled || exit.TimedOut:
		return cutOff(ctx, c.request.Question)
	case exit.OK() && c.progress().Text == "":
		return failure(run.WorkerDied, withDetail("the command printed no answer", c.stderr.complaint()))
	case exit.OK():
		return Result{}
	}
	said, otherwise := cmp.Or(c.stderr.complaint(), c.stdout.complaint()), run.ProviderUnavailable
	if killed(exit) {
		otherwise = run.WorkerDied
	} else if cannotRun(exit) {
		otherwise = run.ModelUnavailable
	}
	known := cmp.Or(c.report.class(), fault.Classify(0, said))
	r := failure(cmp.Or(known, otherwise), withDetail(fmt.Sprintf("the command failed (%s)", exit), said))
	r.Guessed = known == "" && otherwise == run.ProviderUnavailable
	r.RetryAfter = cmp.Or(seconds(c.report.RetryAfterS), fault.Wait(said))
	return r
}

// killed includes a shell's word that its child was.
func killed(exit proc.Result) bool {
	return exit.Cancelled || exit.TimedOut || exit.Signal != 0 || exit.ExitCode > 128 && exit.ExitCode < 128+16
}

// seconds bounds a wait that someone else chose.
func seconds(s float64) time.Duration {
	const year = 365 * 24 * 3600
	if !(s > 0) {
		return 0
	}
	return time.Duration(min(s, year) * float64(time.Second))
}
