package worker

import (
	"context"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/model/budget"
	"github.com/walle/walle/cmd/internal/model/run"
)

const (
	maxEscalations = 10 // that a run quotes; the audit trail has the rest
	stopped        = "this run has been stopped"
	leaveIt        = "\nThe call was not run, and a person will be told. Do not try to reach the same end another way: do what else you can, and say what is left."
)

// toolCall puts a call to the job's permissions, then to the gate, then to its budget.
func (w *worker) toolCall(ctx context.Context, call hook.Call, inherited bool) Reply {
	if err := w.Proceed(ctx); err != nil || ctx.Err() != nil {
		return Reply{Stop: true, Reason: stopped}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	l := w.launch
	switch call.Root = w.Dir; {
	case l == nil:
		return refuse("no agent of this run is at work")
	case inherited && l.hooked: // a hook in the user's own settings, which would count each call twice
		return Reply{Allow: true}
	}
	if l.touch(); !hook.Allowed(w.job.Permissions.Tools, call) {
		return refuse("this job may use only these tools: %s", strings.Join(w.job.Permissions.Tools, ", "))
	}
	if !hook.Allowed(provider.Request{Plan: w.job.Agent.Plan}.Grant(), call) {
		return refuse("this job only plans, and may change nothing")
	}
	if reply := w.consultGate(ctx, l, call); !reply.Allow {
		return reply
	}
	if l.touch(); w.launch != l {
		return Reply{Stop: true, Reason: stopped}
	}
	return w.admit(l, call)
}

// consultGate makes an escalation durable before the agent hears of it, so that it
// outlives the keeper. The caller holds mu, which is let go while a verifier thinks.
func (w *worker) consultGate(ctx context.Context, l *launch, call hook.Call) Reply {
	if l.judge == nil {
		l.judge = warden.New(w.Ledger, w.Order.Recipes, w.job.Agent.Policy, w.Order.Settings)
		l.judge.Masker, l.judge.Env = w.Masker, w.Env()
		l.judge.Warn = func(err error) { w.Say("walle: " + err.Error()) }
	}
	name, _, _ := strings.Cut(w.current().Route, "/")
	q := warden.Question{Call: call, Source: warden.FromJob, Provider: name, Job: w.Live.Job, Run: w.Live.ID()}

	l.judging++
	w.mu.Unlock()
	d := l.judge.Judge(ctx, q)
	w.mu.Lock()
	l.judging--
	switch {
	case d.Decision == gate.Approve:
		return Reply{Allow: true}
	case d.Stage == gate.StageVerifier && ctx.Err() != nil: // nobody waits for its answer any more
		return Reply{Stop: true, Reason: stopped}
	}
	quote := l.judge.Quote(q, d)
	if had := w.agent.Escalations; len(had) < maxEscalations && !slices.Contains(had, quote) {
		w.agent.Escalations = append(slices.Clip(had), quote)
		_ = w.save() // the result carries it in any case
	}
	return refuse("walle's gate denied %s%s", quote, leaveIt)
}

// admit allows a call only once it is counted and that count is durable, so that a
// run which takes this one over cannot pass max_actions. The caller holds mu.
func (w *worker) admit(l *launch, call hook.Call) Reply {
	// The call needs an action, and the model a further turn to see its result.
	if l.cross(budget.Crossed(*w.job.Budget, w.used().Plus(run.Usage{Actions: new(1), Turns: new(1)}))); l.ceiling != "" {
		return Reply{Stop: true, Reason: "this run is over its budget: " + l.why}
	}
	advice := w.advice()
	if advice != "" && !call.TakesContext() {
		return refuse("%s\nThis call was not run, so that you would see that. Repeat it if it is still wanted.", advice)
	}
	a := w.current()
	if a.Acted, a.Usage.Actions = true, new(l.actions+1); w.save() != nil {
		a.Usage.Actions = new(l.actions)
		return refuse("walle could not record this call, so it was not run")
	}
	l.actions++
	return Reply{Allow: true, Context: advice}
}

// denied says which calls of the run wait for a person, or is empty if none.
func (w *worker) denied() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.agent.Denied()
}
