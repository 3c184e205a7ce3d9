package codexhealth

import (
	"maps"
	"slices"
	"time"

	"github.com/walle/walle/state/breaker"
)

const (
	maxRemembered = 64                 // entries in each of Memory's maps
	forgetAfter   = 7 * 24 * time.Hour // past an entry's deadline
	clockSlack    = 5 * time.Second
)

// Memory is what must last between launches. The zero value is ready to use,
// and its size is bounded.
type Memory struct {
	WrittenAt time.Time                  `json:"written_at,omitzero"`
	NextScan  map[string]time.Time       `json:"next_scan,omitempty"`   // of skills, by Codex home
	Servers   map[string]breaker.Breaker `json:"mcp_servers,omitempty"` // only those that are failing
}

// at returns a copy of m as of now. If the clock has gone back, each wait has
// as long left as it had.
func (m Memory) at(now time.Time) Memory {
	was := now
	if m.WrittenAt.Sub(now) > clockSlack {
		was = m.WrittenAt
	}
	c := Memory{WrittenAt: now, NextScan: map[string]time.Time{}, Servers: map[string]breaker.Breaker{}}
	for home, t := range m.NextScan {
		c.NextScan[home] = t.Add(now.Sub(was))
	}
	for key, b := range m.Servers {
		c.Servers[key] = b.Rewound(was, now)
	}
	return c
}

// serverFailed counts the launch as a probe only if it began after the
// cooldown, so that launches which fail together lengthen it once.
func (m *Memory) serverFailed(key string, launched, now time.Time) {
	b := m.Servers[key]
	if b.Ready(launched) {
		b = b.Reserved("launch")
	}
	m.Servers[key] = b.Failed(breaker.Policy{
		Failures:    1,
		Probes:      []time.Duration{5 * time.Minute, 15 * time.Minute},
		KeepProbing: time.Hour,
		Seed:        key,
	}, now)
}

// serverWorked clears the breaker that a launch saw, but not a newer failure.
func (m *Memory) serverWorked(key string, seen breaker.Breaker) {
	if m.Servers[key].Failures == seen.Failures {
		delete(m.Servers, key)
	}
}

func (m *Memory) trim(now time.Time) {
	forget(m.NextScan, now, func(t time.Time) time.Time { return t })
	forget(m.Servers, now, func(b breaker.Breaker) time.Time { return b.Until })
}

// forget drops the entries that are long past, and the earliest beyond the limit.
func forget[V any](entries map[string]V, now time.Time, deadline func(V) time.Time) {
	latestFirst := slices.SortedFunc(maps.Keys(entries), func(a, b string) int {
		return deadline(entries[b]).Compare(deadline(entries[a]))
	})
	for i, key := range latestFirst {
		if i >= maxRemembered || now.Sub(deadline(entries[key])) > forgetAfter {
			delete(entries, key)
		}
	}
}
