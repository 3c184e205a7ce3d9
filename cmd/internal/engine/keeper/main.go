package keeper

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"syscall"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
)

// A keeper is the state of a keeper process.
type keeper struct {
	ledger   *ledger.Ledger
	agents   Agents
	self     run.Process
	nudged   chan os.Signal
	orphaned chan struct{} // closed when whoever started it has gone
	reports  chan Report   // to whoever gave the order, who may be slow to read or gone
}

// Main is the keeper process. It takes one order after another from stdin, since
// a process for each run would cost more than a short job does.
func Main(args []string, agents Agents) int {
	if len(args) != 2 {
		fmt.Fprintln(os.Stderr, "walle: a keeper is started by walle itself, not by hand")
		return 2
	}
	skew, err := strconv.ParseInt(args[1], 10, 64)
	if err == nil {
		err = proc.Adopt()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	runtime.GOMAXPROCS(1) // it does one thing at a time, and idle threads would spin
	debug.SetGCPercent(200)
	k := &keeper{
		ledger: ledger.Open(args[0], clock.Clock(skew)), agents: agents, self: run.Process(proc.Self()),
		nudged: make(chan os.Signal, 1), orphaned: make(chan struct{}), reports: make(chan Report, 16),
	}
	signal.Notify(k.nudged, nudge)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // losing the tick must not end the run
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()

	var reporting sync.WaitGroup
	reporting.Go(func() {
		out := json.NewEncoder(os.Stdout)
		for r := range k.reports {
			if _ = out.Encode(r); r.sent != nil {
				close(r.sent)
			}
		}
	})
	k.takeOrders(ctx)
	stop()
	close(k.reports)
	reporting.Wait()
	proc.WaitChildren() // kept children would die of a broken pipe without someone to drain it
	return 0
}

func (k *keeper) takeOrders(ctx context.Context) {
	orders := make(chan Order)
	go func() {
		defer close(k.orphaned)
		for in := json.NewDecoder(os.Stdin); ; {
			var o Order
			if in.Decode(&o) != nil {
				return
			}
			orders <- o
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return
		case <-k.orphaned:
			return
		case o := <-orders:
			result := k.serve(ctx, o)
			result.Retiring = result.Retiring || ctx.Err() != nil || proc.HasChildren()
			k.report(Report{Result: &result})
			if result.Retiring {
				return
			}
		}
	}
}

// report returns once r is sent, so that it is not lost if the keeper is killed next.
func (k *keeper) report(r Report) {
	r.sent = make(chan struct{})
	k.reports <- r
	<-r.sent
}

// stream passes on a run's output. A reader that stalls holds the job up as a pipe
// would, but not past its timeout; the log has what is dropped then.
func (k *keeper) stream(ctx context.Context, r Report) {
	select {
	case k.reports <- r:
	default:
		select {
		case k.reports <- r:
		case <-ctx.Done():
		}
	}
}
