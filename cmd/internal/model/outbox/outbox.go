// Package outbox holds the record of an alert on its way to a person, and the
// rules for retrying it. It touches no disk, clock or network.
package outbox

import (
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
)

const (
	// giveUpAfter and minAttempts must both be reached before an alert is a dead
	// letter, so that a machine which slept through the day still gets its tries.
	giveUpAfter = 24 * time.Hour
	minAttempts = 5
)

// An Alert stays in the outbox until every channel that it is for has it, or has
// been given up on.
type Alert struct {
	event.Notice
	Channels   []string            `json:"channels,omitzero"` // nil for all
	Deliveries map[string]Delivery `json:"deliveries,omitempty"`
}

// A Delivery is an alert's progress on one channel.
type Delivery struct {
	Done     bool      `json:"done,omitempty"`
	Dead     bool      `json:"dead,omitempty"`
	Attempts int       `json:"attempts,omitempty"` // that failed
	FirstAt  time.Time `json:"first_at,omitzero"`
	LastAt   time.Time `json:"last_at,omitzero"`
	Error    string    `json:"error,omitempty"`
}

// For returns those of the configured channels that the alert is meant for.
func (a Alert) For(configured []string) []string {
	if a.Channels == nil {
		return configured
	}
	return slices.DeleteFunc(slices.Clone(configured), func(c string) bool { return !slices.Contains(a.Channels, c) })
}

// Open reports whether the alert is still to be sent on a channel.
func (d Delivery) Open() bool { return !d.Done && !d.Dead }

// Due reports whether it is time to try. A clock that went back makes it so.
func (d Delivery) Due(now time.Time) bool {
	return d.Open() && (now.Before(d.LastAt) || now.Sub(d.LastAt) >= wait(d.Attempts))
}

// wait is short at first, when the next tick is soon enough, and doubles up to a quarter of an hour.
func wait(attempts int) time.Duration {
	const first = 3
	if attempts < first {
		return 0
	}
	return min(50*time.Second<<min(attempts-first, 5), 15*time.Minute)
}

// Tried records an attempt on a channel. An empty cause means that it arrived.
func (a *Alert) Tried(channel, cause string, now time.Time) {
	d := a.Deliveries[channel]
	if d.Done, d.Error, d.LastAt = cause == "", cause, now; !d.Done {
		if d.Attempts == 0 || now.Before(d.FirstAt) {
			d.FirstAt = now
		}
		d.Attempts++
		d.Dead = d.Attempts >= minAttempts && now.Sub(d.FirstAt) >= giveUpAfter
	}
	if a.Deliveries == nil {
		a.Deliveries = map[string]Delivery{}
	}
	a.Deliveries[channel] = d
}

// Settled reports whether there is nothing left to try, and if so whether any channel went without.
func (a Alert) Settled(configured []string) (settled, dead bool) {
	for _, c := range a.For(configured) {
		if a.Deliveries[c].Open() {
			return false, false
		}
		dead = dead || a.Deliveries[c].Dead
	}
	return true, dead
}

// Revive gives the channels that were given up on a fresh start.
func (a *Alert) Revive() {
	for c, d := range a.Deliveries {
		if d.Dead {
			delete(a.Deliveries, c)
		}
	}
}
