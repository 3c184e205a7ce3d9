package run

import "time"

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
	Phase     int       `json:"phase"` // from 0
	Route     string    `json:"route"`
	StartedAt time.Time `json:"started_at"`
	Ended     bool      `json:"ended,omitempty"`
	Class     Class     `json:"class,omitempty"` // empty unless it failed
	Error     string    `json:"error,omitempty"`
	Session   string    `json:"session,omitempty"`
	Usage     Usage     `json:"usage,omitzero"`
	Notes     []string  `json:"notes,omitempty"` // what walle did around the launch
}
