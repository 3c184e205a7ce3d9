package worker

import (
	"context"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/route"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state/live"
)

// A phase is one prompt on its way along the chain.
type phase struct {
	*worker
	index int
	dir   string
	env   []string // beyond the run's
	prove func() string

	ceiling run.Stop // set once a ceiling or a person has ended it
	said    string   // the last launch's, whole and not masked
}

// Prompt tries each model that has not already had its go at the phase.
func (w *worker) Prompt(ctx context.Context, index int, prove func() string) (run.Stop, string) {
	p := &phase{worker: w, index: index, dir: w.Dir, prove: prove}
	routes := unspent(route.Chain(w.job.Agent), w.agent.Earlier, index)
	if len(routes) == 0 {
		return run.RoutesExhausted, "every model has been tried: " + strings.Join(w.agent.Tried(), ", ")
	}
	stop, verdict, message := p.walk(ctx, routes, p.try)
	if w.rule(verdict); stop == run.RoutesExhausted || verdict == run.Uncertain {
		if err := environ.Load(w.Order.Settings.EnvFile).Err; err != nil {
			message += "\nthe provider got nothing from the Settings' env_file: " + err.Error()
		}
	}
	return stop, message
}

// walk goes along the chain. The message is empty on success.
func (p *phase) walk(ctx context.Context, routes []spec.Route, try route.Launch) (run.Stop, run.Verdict, string) {
	steps, err := route.Walk(ctx, p.Ledger, "run "+p.Live.ID(), routes, try)
	if err != nil {
		p.Say("walle could not record a route's health: " + err.Error())
	}
	stop, verdict, message := p.judge(steps)
	if last, tried := steps.Last(); tried && message != "" && ctx.Err() != nil {
		message = last.Route.String() + " was stopped" // by the keeper, which says why
	}
	return stop, verdict, message
}

// rule records what the run's failure means, if that is more than a failure.
func (w *worker) rule(verdict run.Verdict) {
	if verdict != "" {
		_ = w.update(func(a *run.Agent) { a.Verdict = verdict }) // the result carries it in any case
	}
}

// unspent leaves out the routes on which a run that is being taken over died or failed
// its proof. One that went down with its keeper gets another go if no other is left.
func unspent(chain []spec.Route, earlier []run.Attempt, phase int) []spec.Route {
	had := func(r spec.Route, ending func(run.Attempt) bool) bool {
		return slices.ContainsFunc(earlier, func(a run.Attempt) bool { return a.Phase == phase && a.Route == r.String() && ending(a) })
	}
	untried := slices.ContainsFunc(chain, func(r spec.Route) bool { return !had(r, func(run.Attempt) bool { return true }) })
	return slices.DeleteFunc(slices.Clone(chain), func(r spec.Route) bool {
		return had(r, func(a run.Attempt) bool {
			if !a.Ended || a.CutOff {
				return untried
			}
			return a.Class == run.WorkerDied || a.Class == run.Unproven
		})
	})
}

// take returns the texts of a kind that wait, and keeps them for later models.
func (p *phase) take(kind live.Kind) []string {
	texts, _ := p.session.Take(kind) // what cannot be taken now is taken later
	p.mu.Lock()
	defer p.mu.Unlock()
	p.told(texts)
	return texts
}

// try gives the phase to one model, then any follow-ups, and then checks the proof.
func (p *phase) try(ctx context.Context, r spec.Route, answered func()) route.Try {
	p.take(live.Steer)
	t := p.attempt(ctx, r, p.brief(), p.previous(r, p.job.Agent.Continued), answered)
	for t.Class == "" {
		more := p.take(live.FollowUp)
		if len(more) == 0 {
			break
		}
		if last := p.previous(r, false); last.Session != "" {
			t = p.attempt(ctx, r, strings.Join(more, "\n\n"), last, answered)
		} else {
			t = p.attempt(ctx, r, p.brief(), last, answered)
		}
	}
	if t.Class == "" {
		if missing := p.prove(); missing != "" {
			t = route.Try{Class: run.Unproven, Error: missing}
			p.amend(func(a *run.Attempt) { a.Class, a.Error = t.Class, t.Error })
		}
	}
	return p.settle(ctx, t)
}

// settle says whether a model's failure leaves the task open to the next.
func (p *phase) settle(ctx context.Context, t route.Try) route.Try {
	if t.Class != "" && !t.Final && ctx.Err() != nil {
		p.amend(func(a *run.Attempt) { a.CutOff = true })
	}
	t.Final = t.Final || t.Class != "" && (p.mustNotRepeat() || p.denied() != "")
	return t
}

// amend changes the latest attempt. If that cannot be saved, the result carries it.
func (p *phase) amend(change func(*run.Attempt)) {
	_ = p.update(func(*run.Agent) { change(p.current()) })
}

// opaque reports whether a route's tool calls go unseen, so that it may have acted.
func opaque(r spec.Route) bool { return r.Provider.Type == spec.CommandProvider }

func (p *phase) mustNotRepeat() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.job.Phases[p.index].IfInterrupted != spec.Rerun && p.agent.Acted(p.index)
}

// previous returns the attempt whose conversation to go on with: the job's latest on
// this route if it continues, and otherwise this phase's if that just succeeded.
func (p *phase) previous(r spec.Route, continued bool) run.Attempt {
	p.mu.Lock()
	defer p.mu.Unlock()
	var attempts []run.Attempt
	for _, past := range p.Before.Recent {
		if continued && past.Agent != nil {
			attempts = append(attempts, past.Agent.Attempts...)
		}
	}
	for _, a := range slices.Backward(append(attempts, p.agent.Attempts...)) {
		if a.Route == r.String() && a.Session != "" && !a.Class.OfRoute() && (continued || a.Phase == p.index && a.Class == "") {
			return a
		}
	}
	return run.Attempt{}
}

// judge says what a walk along the chain means for the run.
func (p *phase) judge(steps route.Steps) (run.Stop, run.Verdict, string) {
	last, tried := steps.Last()
	stop := run.RoutesExhausted
	switch {
	case !tried:
		return stop, run.NoRoute, "it waits for a route's next probe:\n" + steps.String()
	case p.ceiling == "" && p.denied() != "":
		return run.Escalated, "", strings.TrimSpace(p.denied() + "\n" + steps.String())
	case last.Class == "":
		return run.Exited, "", ""
	case p.ceiling != "":
		return p.ceiling, "", last.Error
	case last.Class == run.TaskFailed || last.Final:
		stop = run.Exited
	}
	if slices.ContainsFunc(steps, func(s route.Step) bool { return s.Class == run.Unproven }) && (stop != run.Exited || last.Class == run.Unproven) {
		stop = run.Unverified
	}
	switch {
	case p.mustNotRepeat():
		return stop, run.Uncertain, "it may have acted, so no other model takes over:\n" + steps.String()
	case steps.NeedLogin():
		return stop, run.NoLogin, logIn + steps.String()
	}
	return stop, "", steps.String()
}
