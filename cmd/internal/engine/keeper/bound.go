package keeper

import (
	"context"
	"errors"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
)

// Why a run's context ends, other than by a signal to the keeper.
var (
	errTimeout   = errors.New("timed out")
	errCancelled = errors.New("cancelled by command")
	errLeaseLost = errors.New("cut off because its lease in etcd could not be renewed")
)

// pollEvery is how often a fleet's keeper looks for a cancellation, since no signal comes from another host.
const pollEvery = 2 * time.Second

// bound returns a context that ends at the job's timeout, when a person cancels the run,
// or when its lease is about to expire.
func (x *execution) bound(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	lookForCancel := func() {
		if r, err := x.ledger.Record(x.live.Job); err == nil && r.Live != nil && r.Live.N == x.live.N && r.Live.Cancel {
			cancel(errCancelled)
		}
	}
	var timeout, kill <-chan time.Time
	if limit := x.order.Job.Timeout; limit > 0 {
		timeout = time.After(limit)
	}
	if x.ledger.Fleet != nil {
		go func() {
			for clock.Sleep(ctx, pollEvery) {
				lookForCancel()
			}
		}()
	}
	listening, over := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(listening)
		for lost := x.tenure.Lost(); ; {
			select {
			case <-over:
				return
			case <-timeout:
				cancel(errTimeout)
			case <-x.nudged:
				go lookForCancel() // a store that hangs must not hold up the rest
			case <-lost: // a third of its time is left, and the processes must be gone before that is
				lost, kill = nil, time.After(x.ledger.Fleet.LeaseTTL/6)
				cancel(errLeaseLost)
			case <-kill:
				proc.KillChildren()
			}
		}
	}()
	return ctx, func() {
		cancel(nil)
		close(over)
		<-listening // or it might take a nudge that is meant for the next run
	}
}

// fail ends the run. If it was cut off, that is the cause, whatever else followed from it.
func (x *execution) fail(ctx context.Context, stop run.Stop, message string) {
	if ctx.Err() != nil {
		var how string
		stop, how = x.cutOff(ctx)
		message = how + ": " + message
	}
	x.outcome.Stop, x.outcome.Error = stop, message
}

func (x *execution) cutOff(ctx context.Context) (run.Stop, string) {
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errTimeout):
		return run.WallLimit, "timed out after " + words.Duration(x.order.Job.Timeout)
	case errors.Is(cause, errCancelled):
		return run.Stopped, cause.Error()
	case errors.Is(cause, errLeaseLost):
		return run.Lost, cause.Error()
	}
	return run.Lost, "cut off because its keeper was told to stop"
}
