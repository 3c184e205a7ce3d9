// Package consult reaches a model: it makes one launch with what its provider needs
// around it, or puts a question through a chain of routes. It must know nothing of
// runs or of the gate, which both call it.
package consult

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/agent/route"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/cmd/internal/model/budget"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

const (
	// LastWords is how long a launch that has crossed a ceiling gets to report its
	// result and its true usage. No tool call is allowed meanwhile.
	LastWords = 3 * time.Second
	// MaxError is how many characters of a launch's error are kept.
	MaxError = 1000
)

// An Answer is what came of a question. A failure may have one too.
type Answer struct {
	run.Agent
	Route string // that answered
	Steps route.Steps
}

// Ask puts the prompt of a one-phase job through its chain, with no tools and under
// its budget. It leaves no run behind, but shares the circuits and the pool.
func Ask(ctx context.Context, l *ledger.Ledger, recipes string, settings spec.Settings, j *spec.Job) (a Answer, err error) {
	temp, err := os.MkdirTemp("", "walle-ask-")
	if err != nil {
		return a, err
	}
	defer os.RemoveAll(temp)
	settle, err := reserve(l, settings, *j.Budget)
	if err != nil {
		return a, err
	}
	routes, end := route.Chain(j.Agent), time.Now().Add(j.Timeout)
	env, _ := environ.Of(j) // a provider that lacks its key says so
	masker := secrets.OfRun(env, j, settings)
	a.Steps, err = route.Walk(ctx, l, "a question", routes, func(ctx context.Context, r spec.Route, _ func()) route.Try {
		env := LaunchEnv(l, env, r.Provider, recipes, settings)
		// A route that hangs must leave time for those after it.
		left := len(routes) - slices.IndexFunc(routes, func(other spec.Route) bool { return other.String() == r.String() })
		ctx, stop := context.WithTimeout(ctx, min(j.Agent.StallAfter, time.Until(end)/time.Duration(left)))
		defer stop()
		result, notes := Launch(ctx, l, settings, provider.Request{
			Route: r, Prompt: j.Phases[0].Prompt, Dir: temp, Temp: temp, Env: env, Question: true, Exec: alongside,
			Seen: func(seen provider.Progress) {
				if ceiling, _ := budget.Crossed(*j.Budget, a.Usage().Plus(seen.Usage)); ceiling != "" {
					time.AfterFunc(LastWords, stop)
				}
			},
		})
		t := route.Try{Class: result.Class, Error: words.Cut(masker.String(result.Error), MaxError), RetryAfter: result.RetryAfter}
		for i, note := range notes {
			notes[i] = masker.String(note)
		}
		a.Attempts = append(a.Attempts, run.Attempt{Route: r.String(), Ended: true, Class: t.Class, Error: t.Error, Usage: result.Usage, Notes: notes})
		if t.Class == "" {
			a.Route, a.Answer = r.String(), masker.String(result.Text)
		}
		ceiling, _ := budget.Crossed(*j.Budget, a.Usage())
		t.Final = ceiling != "" || time.Until(end) <= 0
		return t
	})
	err = errors.Join(err, settle(a.Attempts), context.Cause(ctx))
	if _, why := budget.Crossed(*j.Budget, a.Usage()); why != "" {
		return a, errors.Join(errors.New("over budget: "+why), err)
	} else if a.Route == "" {
		return a, errors.Join(errors.New("no model answered:\n"+a.Steps.String()), err)
	}
	return a, err
}

// reserve takes a question's share of a pool, if its budget has one. The lease
// shows that the reservation's owner is alive.
func reserve(l *ledger.Ledger, settings spec.Settings, b spec.Budget) (settle func([]run.Attempt) error, err error) {
	if b.Pool.IsZero() {
		return func([]run.Attempt) error { return nil }, nil
	}
	for seat := 0; ; seat++ {
		name := fmt.Sprint(ledger.Asker, seat)
		lease, err := l.Store.Hold(ledger.JobLease(name))
		if errors.Is(err, state.ErrHeld) {
			continue
		} else if err != nil {
			return nil, err
		}
		id := run.ID(name, os.Getpid())
		refusal, err := l.Reserve(b, id, l.Today(settings))
		if refusal != "" {
			err = errors.New("over budget: " + refusal)
		}
		if err != nil {
			return nil, errors.Join(err, lease.Release())
		}
		return func(attempts []run.Attempt) error {
			defer lease.Release()
			usd, complete := run.Cost(attempts)
			return l.Charge(id, event.Charge{Pool: b.Name, USD: usd, Complete: complete})
		}, nil
	}
}
