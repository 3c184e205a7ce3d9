package tick

import (
	"context"
	"sync"
	"time"
)

// Loop ticks at the start of each minute, as cron would, and sooner when a job
// can run sooner. Ticks overlap, so a long run delays no other job. When ctx ends
// it returns, once the ticks in progress have.
func Loop(ctx context.Context, o Options, ticked func(Report, error)) {
	var ticks sync.WaitGroup
	defer ticks.Wait()
	var alarm alarm
	alarm.moved = make(chan struct{}, 1)
	o.Plan = alarm.advance

	for ctx.Err() == nil {
		alarm.reset(o.Ledger.Clock.Now().Truncate(time.Minute).Add(time.Minute))
		ticks.Go(func() { ticked(Run(ctx, o)) })
		alarm.wait(ctx, o.Ledger.Clock.Now)
	}
}

// An alarm is a time that can be brought forward while it is waited for.
type alarm struct {
	mu    sync.Mutex
	at    time.Time
	moved chan struct{}
}

func (a *alarm) reset(at time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.at = at
}

func (a *alarm) advance(at time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if at.Before(a.at) {
		a.at = at
		select {
		case a.moved <- struct{}{}:
		default:
		}
	}
}

func (a *alarm) wait(ctx context.Context, now func() time.Time) {
	// However early the alarm is set, ticks do not spin; and wherever the clock goes, they do not stop.
	const shortest, longest = 200 * time.Millisecond, time.Minute
	for began := time.Now(); ; {
		a.mu.Lock()
		left := a.at.Sub(now())
		a.mu.Unlock()
		waited := time.Since(began)
		select {
		case <-a.moved:
		case <-ctx.Done():
			return
		case <-time.After(min(max(left+time.Millisecond, shortest-waited), longest-waited)):
			return
		}
	}
}
