package route

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// A transient error gets one more try, unless the vendor asks for a wait so long
// that the next route is the better bet.
const (
	retryAfter   = time.Second
	longestRetry = 8 * time.Second
)

// A Try is how one launch ended.
type Try struct {
	Class      run.Class // empty on success
	Error      string    // with secrets masked
	RetryAfter time.Duration
	Final      bool // whatever the class, nothing more may be launched
}

// A Launch tries a route once. It calls answered as soon as the model has
// responded, so that other jobs need not wait for the end of a long probe.
type Launch func(ctx context.Context, r spec.Route, answered func()) Try

// A Step is what became of one route of a chain.
type Step struct {
	Route spec.Route
	Try
	Skipped bool      // as unhealthy, in which case Try is the failure that opened its circuit
	Until   time.Time // when a skipped route may be probed
}

// Steps are a walk along a chain.
type Steps []Step

// Last returns the last route that was really tried.
func (s Steps) Last() (Step, bool) {
	for i := len(s) - 1; i >= 0; i-- {
		if !s[i].Skipped {
			return s[i], true
		}
	}
	return Step{}, false
}

// NeedLogin reports whether every route failed for want of a login.
func (s Steps) NeedLogin() bool {
	for _, step := range s {
		if step.Class != run.AuthError {
			return false
		}
	}
	return len(s) > 0
}

// Chain returns the routes that an agent may use.
func Chain(a *spec.Agent) []spec.Route {
	if a.Strict {
		return a.Routes[:1]
	}
	return a.Routes
}

// Walk tries routes in order until one does the task, or shows that no other could.
// who names the caller in alerts. An error is the store's: the steps still stand.
func Walk(ctx context.Context, l *ledger.Ledger, who string, routes []spec.Route, launch Launch) (steps Steps, err error) {
	for _, r := range routes {
		step, stepErr := take(ctx, l, r, launch)
		steps, err = append(steps, step), errors.Join(err, stepErr)
		if ctx.Err() != nil {
			return steps, err
		}
		if !step.Skipped && (step.Final || step.Class == "" || step.Class == run.TaskFailed) {
			break
		}
	}
	return steps, errors.Join(err, tell(l, who, steps, len(steps) == len(routes)))
}

// Blocked returns the steps that a walk would skip, if that is all of them.
func Blocked(l *ledger.Ledger, routes []spec.Route) (steps Steps) {
	for _, r := range routes {
		step, circuit := look(l, r)
		if circuit != "" && !step.Skipped {
			step.Skipped, _ = l.Store.Held(probeLease(r.Provider.Name, circuit))
		}
		if !step.Skipped {
			return nil
		}
		steps = append(steps, step)
	}
	return steps
}

// look returns a route as its circuit has it, and that circuit's name if it is open.
func look(l *ledger.Ledger, r spec.Route) (Step, string) {
	circuits, _ := Read(l, r.Provider.Name)
	name, c, open := circuits.Of(r.Model)
	return Step{r, Try{Class: c.Class, Error: c.Error}, open && !c.Breaker.Ready(l.Clock.Now()), c.Breaker.Until}, name
}

// take tries one route, unless its circuit is open and the probe is not this
// caller's. The probe is a lease, so that it is freed if the caller dies.
func take(ctx context.Context, l *ledger.Ledger, r spec.Route, launch Launch) (step Step, err error) {
	step, circuit := look(l, r)
	release := func() {}
	if circuit != "" && !step.Skipped {
		probe, holdErr := l.Store.Hold(probeLease(r.Provider.Name, circuit))
		if holdErr == nil {
			release = sync.OnceFunc(func() { _ = probe.Release() })
			defer release()
		}
		step, circuit = look(l, r) // another caller's probe may just have ended
		step.Skipped = step.Skipped || circuit != "" && errors.Is(holdErr, state.ErrHeld)
	}
	if step.Skipped {
		return step, nil
	}

	was, _ := Read(l, r.Provider.Name)
	var closeErr error
	answered := sync.OnceFunc(func() {
		closeErr = edit(l, r.Provider.Name, func(c *Circuits, _ time.Time) error { return c.succeeded(r.Model) })
		release()
	})
	step = Step{Route: r, Try: launch(ctx, r, answered)}
	if wait, again := retry(step.Try); again && clock.Sleep(ctx, wait) {
		step.Try = launch(ctx, r, answered)
	}
	switch {
	case step.Class == "" || step.Class == run.Unproven:
		answered()
	case step.Class.OfRoute() && ctx.Err() == nil:
		err = edit(l, r.Provider.Name, func(c *Circuits, now time.Time) error {
			if _, open := c.Models[circuit]; circuit != "" && !open { // its probe answered, and then failed after all
				c.Models[circuit] = was.Models[circuit]
			}
			c.failed(r, step.Try, circuit != "", now)
			return nil
		})
	}
	return step, errors.Join(err, closeErr)
}

func retry(t Try) (wait time.Duration, again bool) {
	transient := t.Class == run.Network || t.Class == run.ProviderUnavailable || t.Class == run.RateLimited
	return max(t.RetryAfter, retryAfter), transient && !t.Final && t.RetryAfter <= longestRetry
}
