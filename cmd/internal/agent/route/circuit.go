// Package route chooses which model to try: it keeps a circuit for each, shared by
// all jobs, and falls back along a chain. It launches nothing itself.
package route

import (
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
	"github.com/walle/walle/state/breaker"
)

// AllModels names the circuit that a login or a quota opens, for every model of a provider.
const AllModels = "*"

// longestWait bounds how long a vendor's Retry-After can keep a route closed.
const longestWait = 24 * time.Hour

func policy(seed string) breaker.Policy {
	return breaker.Policy{Failures: 1, Probes: []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute}, KeepProbing: time.Hour, Seed: seed}
}

// Circuits is the record of one provider. A model that is working has no entry.
type Circuits struct {
	At     time.Time          `json:"at"`
	Models map[string]Circuit `json:"models,omitempty"`
}

// A Circuit is an open breaker, and what opened it.
type Circuit struct {
	Breaker breaker.Breaker `json:"breaker"`
	Class   run.Class       `json:"class"`
	Error   string          `json:"error"`

	// Each is told once for as long as the circuit stays open.
	ToldFallback  bool `json:"told_fallback,omitempty"`
	ToldExhausted bool `json:"told_exhausted,omitempty"`
}

func key(provider string) string { return "routes/" + provider }

// Read returns a provider's circuits. One that cannot be read is all closed, which
// costs at most a try, and is set aside at the next write.
func Read(l *ledger.Ledger, provider string) (Circuits, error) {
	c, err := ledger.Read[Circuits](l, key(provider))
	c.rewind(l.Clock.Now())
	return c, err
}

func edit(l *ledger.Ledger, provider string, change func(c *Circuits, now time.Time) error) error {
	return ledger.Update(l, key(provider), func(c *Circuits, _ bool) error {
		now := l.Clock.Now()
		if c.rewind(now); c.Models == nil {
			c.Models = map[string]Circuit{}
		}
		c.At = now
		return change(c, now)
	})
}

func (c *Circuits) rewind(now time.Time) {
	if job.ClockWentBack(c.At, now) { // a probe is cheap, so every one is due
		c.dueAt(now)
	}
}

func (c *Circuits) dueAt(now time.Time) {
	for model, circuit := range c.Models {
		circuit.Breaker.Until = now
		c.Models[model] = circuit
	}
}

// Of returns the circuit that governs a model, and its name: of those that are
// open, the one with the later probe.
func (c Circuits) Of(model string) (name string, circuit Circuit, open bool) {
	for _, candidate := range []string{AllModels, model} {
		if other, ok := c.Models[candidate]; ok && (!open || other.Breaker.Until.After(circuit.Breaker.Until)) {
			name, circuit, open = candidate, other, true
		}
	}
	return name, circuit, open
}

func (c *Circuits) succeeded(model string) error {
	if _, _, open := c.Of(model); !open {
		return state.Unchanged
	}
	delete(c.Models, AllModels)
	delete(c.Models, model)
	return nil
}

// failed opens a circuit, or if this was its probe, moves its next one.
func (c *Circuits) failed(r spec.Route, t Try, probed bool, now time.Time) {
	name := r.Model
	if t.Class == run.AuthError || t.Class == run.QuotaExceeded {
		name = AllModels
	}
	circuit := c.Models[name]
	if probed {
		circuit.Breaker = circuit.Breaker.Reserved(r.String())
	}
	circuit.Breaker, circuit.Class, circuit.Error = circuit.Breaker.Failed(policy(r.String()), now), t.Class, t.Error
	if t.RetryAfter > 0 {
		circuit.Breaker.Until = now.Add(min(t.RetryAfter, longestWait))
	}
	c.Models[name] = circuit
}

func probeLease(provider, circuit string) string {
	return "route/" + provider + "-" + job.Digest(circuit)
}
