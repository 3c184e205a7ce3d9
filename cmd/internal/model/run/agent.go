package run

import (
	"slices"
	"strings"
	"time"
)

// Usage is what was consumed of a model. A nil figure is unknown.
type Usage struct {
	Tokens       *int64   `json:"tokens,omitempty"`        // fresh input, cache writes and output
	CachedTokens *int64   `json:"cached_tokens,omitempty"` // cache reads
	CostUSD      *float64 `json:"cost_usd,omitempty"`
	Actions      *int     `json:"actions,omitempty"`    // tool calls
	Turns        *int     `json:"turns,omitempty"`      // model responses
	Incomplete   bool     `json:"incomplete,omitempty"` // more may have been used than was seen
}

// Plus returns the sum of what is known.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		add(u.Tokens, v.Tokens), add(u.CachedTokens, v.CachedTokens), add(u.CostUSD, v.CostUSD),
		add(u.Actions, v.Actions), add(u.Turns, v.Turns), u.Incomplete || v.Incomplete,
	}
}

func add[N int | int64 | float64](a, b *N) *N {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return new(*a + *b)
}

// A Class says whose fault a failed attempt was.
type Class string

// The faults of a route, which count against its circuit.
const (
	Network             Class = "network"
	Timeout             Class = "timeout"
	ProviderUnavailable Class = "provider_unavailable"
	RateLimited         Class = "rate_limited"
	AuthError           Class = "auth_error"
	QuotaExceeded       Class = "quota_exceeded"
	ModelUnavailable    Class = "model_unavailable"
)

// The faults that do not.
const (
	TaskFailed Class = "task"        // such as a prompt that is too long
	WorkerDied Class = "worker_died" // it was killed, crashed or stalled, or gave no readable result
	Unproven   Class = "unverified"
)

// OfRoute reports whether the class counts against a route.
func (c Class) OfRoute() bool { return c != "" && c != TaskFailed && c != WorkerDied && c != Unproven }

// An Attempt is one launch of a model on one phase.
type Attempt struct {
	Phase        int       `json:"phase"` // from 0
	Track        string    `json:"track,omitempty"`
	Route        string    `json:"route"`
	StartedAt    time.Time `json:"started_at"`
	Ended        bool      `json:"ended,omitempty"`
	CutOff       bool      `json:"cut_off,omitempty"` // along with its run, and so by no fault of the model
	Acted        bool      `json:"acted,omitempty"`   // it made a tool call, or may have
	Class        Class     `json:"class,omitempty"`   // empty unless it failed
	Error        string    `json:"error,omitempty"`
	Session      string    `json:"session,omitempty"`
	Usage        Usage     `json:"usage,omitzero"`
	SessionUsage Usage     `json:"session_usage,omitzero"` // with the launches that it continued
	Notes        []string  `json:"notes,omitempty"`        // what walle did around the launch
}

// Refused reports whether its route failed before the model had used anything.
func (a Attempt) Refused() bool {
	return a.Class.OfRoute() && (a.Usage.Tokens == nil || *a.Usage.Tokens == 0)
}

// An Agent is the record of a run's work with models.
type Agent struct {
	Attempts  []Attempt `json:"attempts,omitempty"`
	Earlier   []Attempt `json:"earlier,omitempty"`  // of the runs that this one took over; they count toward its ceilings
	Delegated Usage     `json:"delegated,omitzero"` // given to the jobs that it spawned
	Forgone   Usage     `json:"forgone,omitzero"`   // given away by the runs that it took over
	Notes     []string  `json:"notes,omitempty"`    // what the worker added to its checkpoint
	Told      []string  `json:"told,omitempty"`     // what people said to it as it ran
	Answer    string    `json:"answer,omitempty"`   // the model's last words
	Changes   []string  `json:"changes,omitempty"`  // to the files of its workspace, as walle saw them
	Verdict   Verdict   `json:"verdict,omitempty"`

	Escalations []string `json:"escalations,omitempty"` // the tool calls that the gate denied, quoted
}

// A Verdict is what a failed prompt means, where that is more than a failure.
type Verdict string

// The verdicts.
const (
	Uncertain Verdict = "uncertain" // it had acted, and may not be repeated
	NoLogin   Verdict = "no_login"
	NoSetup   Verdict = "no_setup" // something that a person must provide is missing
	NoRoute   Verdict = "no_route" // every route was skipped, so nothing was tried
)

// All returns the earlier attempts and then the run's own.
func (a *Agent) All() []Attempt {
	if a == nil {
		return nil
	}
	return slices.Concat(a.Earlier, a.Attempts)
}

// Counted returns all that counts toward the run's ceilings.
func (a *Agent) Counted() Usage { return Total(a.All()).Plus(a.Delegated).Plus(a.Forgone) }

// TakenOver returns what a reclaim starts with. It is the same work, under the same ceilings.
func (a *Agent) TakenOver() *Agent {
	return &Agent{Earlier: a.All(), Forgone: a.Forgone.Plus(a.Delegated), Notes: a.Notes, Told: a.Told}
}

// Total adds up attempts. One that never ended may have used more than was seen.
func Total(attempts []Attempt) (total Usage) {
	for _, a := range attempts {
		total = total.Plus(a.Usage).Plus(Usage{Incomplete: !a.Ended})
	}
	return total
}

// Usage returns what the run itself used.
func (a *Agent) Usage() Usage {
	if a == nil {
		return Usage{}
	}
	return Total(a.Attempts)
}

// Cost returns what attempts are known to have cost, and whether that is all. A
// launch that its route refused, having reported nothing, cost nothing.
func Cost(attempts []Attempt) (usd float64, complete bool) {
	complete = true
	for _, a := range attempts {
		refused := a.Refused() && a.Class != Timeout && !a.Acted
		if a.Usage.CostUSD != nil {
			usd += *a.Usage.CostUSD
		}
		complete = complete && (refused || a.Ended && a.Usage.CostUSD != nil && !a.Usage.Incomplete)
	}
	return usd, complete
}

// Acted reports whether any attempt at a phase may have had an effect.
func (a *Agent) Acted(phase int) bool {
	return slices.ContainsFunc(a.All(), func(at Attempt) bool { return at.Phase == phase && at.Acted })
}

// Tried returns the routes that were tried, each once, in order.
func (a *Agent) Tried() []string {
	routes := []string{}
	for _, at := range a.All() {
		if !slices.Contains(routes, at.Route) {
			routes = append(routes, at.Route)
		}
	}
	return routes
}

// Denied says which calls the gate left for a person, or is empty if none.
func (a *Agent) Denied() string {
	if a == nil || len(a.Escalations) == 0 {
		return ""
	}
	return "the gate denied " + strings.Join(a.Escalations, "\nand ")
}

// WithDenials returns the outcome with every denied call in its error, so that no
// ending can hide one, and a run that had one is no success.
func (o Outcome) WithDenials() Outcome {
	switch denied := o.Agent.Denied(); {
	case strings.Contains(o.Error, denied):
	case o.Error == "":
		o.Stop, o.Error = Escalated, denied
	default:
		o.Error = denied + "\n" + o.Error
	}
	return o
}

// Verdict returns what the run's failed prompt means, if anything more than a failure.
func (o Outcome) Verdict() Verdict {
	if o.Agent == nil {
		return ""
	}
	return o.Agent.Verdict
}

// Ceiling reports whether a run was stopped by its budget.
func (s Stop) Ceiling() bool {
	return s == WallLimit || s == TokenLimit || s == CostLimit || s == ActionLimit || s == TurnLimit
}
