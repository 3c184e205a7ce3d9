// Package breaker is a circuit breaker that closes again by itself.
//
// A Breaker is a plain value and every transition returns a new one. The
// package reads no clock, disk or random source: callers pass the time, and
// store the result wherever they keep state.
package breaker

import (
	"encoding/binary"
	"hash/fnv"
	"time"
)

// A Policy says when a breaker opens and how long each cooldown lasts.
type Policy struct {
	Failures    int             `json:"failures"`               // this many in a row open it
	Backoff     []time.Duration `json:"backoff"`                // the wait after each failure before that; the last repeats
	Probes      []time.Duration `json:"probes"`                 // the wait before each probe once it is open
	KeepProbing time.Duration   `json:"keep_probing,omitempty"` // the wait after those are used up; 0 gives up
	Seed        string          `json:"seed,omitempty"`         // spreads the probes of breakers that opened together
}

// A Breaker counts failures and says when to try again. The zero value is
// closed and ready.
type Breaker struct {
	_ [0]func() // not comparable, so that it can gain any field

	Failures    int       `json:"failures,omitempty"`    // in a row, failed probes included
	Probes      int       `json:"probes,omitempty"`      // scheduled probes that failed since it opened
	Until       time.Time `json:"until,omitzero"`        // the end of the cooldown; zero while open means never
	OpenedAt    time.Time `json:"opened_at,omitzero"`    // zero while closed
	ExhaustedAt time.Time `json:"exhausted_at,omitzero"` // when the policy's probes ran out
	HealedAt    time.Time `json:"healed_at,omitzero"`    // when a probe last closed it; a failure erases it
	Prober      string    `json:"prober,omitempty"`      // who holds the one probe
}

// Open reports whether only probes may pass.
func (b Breaker) Open() bool { return !b.OpenedAt.IsZero() }

// Exhausted reports whether the policy's probes have all failed.
func (b Breaker) Exhausted() bool { return !b.ExhaustedAt.IsZero() }

// Stopped reports whether no amount of waiting will make the breaker ready.
func (b Breaker) Stopped() bool { return b.Open() && b.Until.IsZero() }

// Ready reports whether an attempt may start. While open, that attempt is the probe.
func (b Breaker) Ready(now time.Time) bool {
	return b.Prober == "" && !b.Stopped() && !now.Before(b.Until)
}

// Reserved returns the breaker with its scheduled probe held by holder, until
// the next Succeeded, Failed or Released. A closed breaker has no probe to hold.
func (b Breaker) Reserved(holder string) Breaker {
	if b.Open() {
		b.Prober = holder
	}
	return b
}

// Succeeded returns the breaker after a good attempt: closed.
func (b Breaker) Succeeded(now time.Time) Breaker {
	if b.Open() {
		return Breaker{HealedAt: now}
	}
	return Breaker{HealedAt: b.HealedAt}
}

// Failed returns the breaker after a failed attempt. While open, only an
// attempt that was Reserved uses up one of the policy's probes.
func (b Breaker) Failed(p Policy, now time.Time) Breaker {
	b.Failures++
	b.HealedAt = time.Time{}
	switch {
	case !b.Open() && b.Failures < p.Failures:
		b.Until = now.Add(p.backoff(b.Failures))
		return b
	case !b.Open():
		b.OpenedAt = now
	case b.Prober != "":
		b.Probes++
	case b.Until.After(now):
		return b
	}
	return b.cooled(p, now)
}

// Released returns the breaker after an attempt that proved nothing. A reserved
// probe is not used up, but its cooldown starts again.
func (b Breaker) Released(p Policy, now time.Time) Breaker {
	if b.Prober == "" {
		return b
	}
	return b.cooled(p, now)
}

// Rewound returns the breaker after the clock went back from was to now: the
// cooldown has as long left as it had, and nothing happened in the future.
func (b Breaker) Rewound(was, now time.Time) Breaker {
	if !b.Until.IsZero() {
		b.Until = b.Until.Add(now.Sub(was))
	}
	for _, t := range []*time.Time{&b.OpenedAt, &b.ExhaustedAt, &b.HealedAt} {
		if t.After(now) {
			*t = now
		}
	}
	return b
}

// cooled starts the wait for an open breaker's next probe.
func (b Breaker) cooled(p Policy, now time.Time) Breaker {
	b.Prober = ""
	wait := p.KeepProbing
	if b.Probes < len(p.Probes) {
		wait = p.Probes[b.Probes]
	} else if !b.Exhausted() {
		b.ExhaustedAt = now
	}
	b.Until = time.Time{}
	if b.Probes < len(p.Probes) || wait > 0 {
		b.Until = now.Add(wait).Add(p.jitter(wait, now))
	}
	return b
}

func (p Policy) backoff(failures int) time.Duration {
	if len(p.Backoff) == 0 {
		return 0
	}
	return p.Backoff[min(failures, len(p.Backoff))-1]
}

// jitter is under a tenth of wait, and the same for the same seed and second.
func (p Policy) jitter(wait time.Duration, now time.Time) time.Duration {
	span := uint64(wait / 10 / time.Millisecond)
	if span == 0 {
		return 0
	}
	h := fnv.New64a()
	h.Write(binary.LittleEndian.AppendUint64([]byte(p.Seed), uint64(now.Unix())))
	return time.Duration(h.Sum64()%span) * time.Millisecond
}
