// Package clock tells the time that decisions are made by. It is the wall clock,
// shifted for rehearsals; timeouts use the monotonic clock and never this one.
package clock

import (
	"context"
	"time"
)

// A Clock is the wall clock plus an offset. The zero Clock is the real one.
type Clock time.Duration

// StartingAt returns a clock that reads t now, and runs on from there.
func StartingAt(t time.Time) Clock { return Clock(time.Until(t)) }

// Now returns the time in UTC, to the millisecond.
func (c Clock) Now() time.Time {
	return time.Now().Add(time.Duration(c)).UTC().Truncate(time.Millisecond)
}

// Sleep waits for d by the monotonic clock, and reports false if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
