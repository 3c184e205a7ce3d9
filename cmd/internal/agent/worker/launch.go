package worker

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/walle/walle/cmd/internal/agent/consult"
	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/agent/route"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/engine/confine"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/budget"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state/live"
)

const maxAnswer = 2000

// A launch is the attempt in progress. The worker's mu guards all but heard.
type launch struct {
	end     context.CancelCauseFunc
	heard   atomic.Pointer[time.Time] // when it last showed life
	hooked  bool                      // walle has installed its hook
	judge   *warden.Warden
	judging int // calls that wait on the gate, and so keep it silent
	actions int
	text    string // its latest words, masked only when they are saved
	unsaved bool

	ceiling   run.Stop
	why       string
	crossedAt time.Time
}

// A stalled is why a silent launch was ended.
type stalled struct{ after time.Duration }

func (s stalled) Error() string { return "stalled: it was silent for " + words.Duration(s.after) }

// Write takes any output as a sign of life.
func (l *launch) Write(p []byte) (int, error) {
	l.touch()
	return len(p), nil
}

func (l *launch) touch() { l.heard.Store(new(time.Now())) }

func (l *launch) watch(status live.Status, stallAfter time.Duration) {
	switch {
	case status.Cancelled:
		l.cross(run.Stopped, errCancelled.Error())
		l.end(errCancelled)
	case l.ceiling != "" && time.Since(l.crossedAt) >= consult.LastWords:
		l.end(errors.New(l.why))
	case status.Paused, l.judging > 0:
		l.touch()
	case time.Since(*l.heard.Load()) >= stallAfter:
		l.end(stalled{stallAfter})
	}
}

func (l *launch) cross(stop run.Stop, why string) {
	if l.ceiling == "" && stop != "" {
		l.ceiling, l.why, l.crossedAt = stop, why, time.Now()
	}
}

// attempt launches a model once, going on with an earlier attempt's conversation if it has one.
func (p *phase) attempt(ctx context.Context, r spec.Route, prompt string, earlier run.Attempt, answered func()) route.Try {
	if stop, why := p.exhausted(); stop != "" {
		p.ceiling = stop
		return route.Try{Class: run.TaskFailed, Error: why, Final: true}
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	l := &launch{end: end, hooked: !opaque(r)}
	if err := p.begin(l, r); err != nil {
		return route.Try{Class: run.TaskFailed, Error: "not started, because that could not be recorded: " + err.Error(), Final: true}
	}
	confined, _ := confine.Enforced()
	request := provider.Request{
		Route: r, Prompt: prompt, Dir: p.dir, Temp: p.Temp,
		Env:    consult.LaunchEnv(p.Ledger, append(p.Env(), p.env...), r.Provider, p.Order.Recipes, p.Order.Settings),
		Resume: earlier.Session, Resumed: earlier.SessionUsage, Tools: p.job.Permissions.Tools, Hook: p.hook(),
		Plan: p.job.Agent.Plan, ReadOnly: p.job.Agent.Plan && confined,
		Seen: func(seen provider.Progress) {
			if p.seen(l, seen); seen.Usage.Turns != nil && *seen.Usage.Turns > 0 {
				answered()
			}
		},
	}
	writable := provider.Writable(r.Provider, request.Env)
	request.Exec = func(ctx context.Context, c proc.Command) (proc.Result, error) {
		c.Stdout, c.Stderr = also(c.Stdout, l), also(c.Stderr, l)
		return p.Exec(ctx, c, writable, provider.Fragment)
	}
	result, notes := consult.Launch(ctx, p.Ledger, p.Order.Settings, request)
	api := r.Provider.Type == spec.AnthropicAPI || r.Provider.Type == spec.OpenAIAPI
	if api && result.Text != "" {
		p.Say(result.Text)
	}
	if silence, ok := errors.AsType[stalled](context.Cause(ctx)); ok && result.Class != "" {
		if result.Class, result.Error = run.WorkerDied, silence.Error(); api {
			result.Class = run.Timeout // there is no worker to blame
		}
	}
	if result.Session != earlier.Session {
		earlier = run.Attempt{}
	}
	return p.finish(l, r, result, earlier, notes)
}

// exhausted returns the ceiling that leaves no room for a launch's first turn, if any.
func (p *phase) exhausted() (run.Stop, string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return budget.Crossed(*p.job.Budget, p.used().Plus(run.Usage{Turns: new(1)}))
}

func also(w io.Writer, l *launch) io.Writer {
	if w == nil {
		return l
	}
	return io.MultiWriter(w, l)
}

// begin makes an attempt durable before it starts.
func (p *phase) begin(l *launch, r spec.Route) error {
	l.touch()
	return p.update(func(a *run.Agent) {
		// Until it ends, nothing can be known of what an opaque route did.
		a.Attempts = append(a.Attempts, run.Attempt{Phase: p.index, Track: p.track, Route: r.String(), StartedAt: p.Ledger.Clock.Now(), Acted: opaque(r)})
		p.launch = l
	})
}

// seen meters a launch as it goes.
func (p *phase) seen(l *launch, seen provider.Progress) {
	l.touch()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.meter(l, seen)
}

// meter takes in a launch's progress. The caller holds mu.
func (p *phase) meter(l *launch, seen provider.Progress) {
	a := p.current()
	a.Session, a.Usage, l.text, l.unsaved = seen.Session, seen.Usage, seen.Text, true
	// A CLI that skips its hook is still held to its ceiling, if only after the call.
	if actions := max(l.actions, seen.ToolsRun); actions > 0 || !a.Acted {
		a.Usage.Actions, a.Acted = &actions, actions > 0
	}
	l.cross(budget.Crossed(*p.job.Budget, p.used()))
}

func (p *phase) finish(l *launch, r spec.Route, result provider.Result, earlier run.Attempt, notes []string) route.Try {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.meter(l, result.Progress)
	t := route.Try{Class: result.Class, Error: words.Cut(p.Masker.String(result.Error), consult.MaxError), RetryAfter: result.RetryAfter}
	if l.ceiling != "" {
		t, p.ceiling = route.Try{Class: run.TaskFailed, Error: l.why, Final: true}, l.ceiling
	}
	a := p.current()
	p.said = result.Text
	a.Ended, a.Class, a.Error, a.SessionUsage = true, t.Class, t.Error, earlier.SessionUsage.Plus(a.Usage)
	a.Acted = l.actions > 0 || result.ToolsRun > 0 || opaque(r) && (!a.Refused() || result.Guessed)
	for _, note := range notes {
		a.Notes = append(a.Notes, p.Masker.String(note))
	}
	_ = p.save() // the result carries it in any case
	p.launch = nil
	return t
}
