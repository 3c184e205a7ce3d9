package tick

import (
	"context"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

const (
	// stall is how long the queue may stand still before more keepers are started.
	// Short jobs go through a few keepers sooner than more could start.
	stall = 60 * time.Millisecond
	// stale is how long a job may wait in the queue before its slot is marked as owed.
	stale = 2 * time.Second
	// pumpEvery is how long alerts wait for the tick's other runs, to go out together. A run
	// that needs a person does not wait.
	pumpEvery = 20 * time.Second
	pumpSoon  = time.Second
	// lastCall is how long a tick that is told to stop waits for its runs.
	lastCall = 3 * time.Second
)

// A dispatcher feeds tasks to keepers, longest-waiting first. Only its loop
// touches its fields; everything slow is a goroutine that sends on done.
type dispatcher struct {
	*tick
	queue    []task
	deferred []deferral // refused a seat or lock that another tick holds
	idle     []*keeper.Client
	busy     map[string]*spec.Job // given to a keeper
	chores   int                  // goroutines that are not keepers' orders
	width    int                  // how many keepers may be busy
	taken    int                  // seats that other ticks held when last counted
	noSeat   bool
	done     chan func()
}

type deferral struct {
	task
	detail string
}

func (t *tick) dispatch(ctx context.Context, tasks []task, late []<-chan finding) {
	if len(tasks)+len(late) == 0 {
		return
	}
	d := &dispatcher{tick: t, busy: map[string]*spec.Job{}, width: 3 * runtime.NumCPU(), done: make(chan func())}
	for _, k := range tasks {
		d.add(ctx, k)
	}
	for _, found := range late {
		d.await(ctx, func() *task { return (<-found).work })
	}
	if t.Ledger.Fleet != nil { // or every host would go for the same job first
		rand.Shuffle(len(d.queue), reflect.Swapper(d.queue))
	}
	d.sort()
	d.countSeats()

	var pumping sync.WaitGroup
	defer pumping.Wait()
	second, pumped := time.NewTicker(pumpSoon), time.Now()
	defer second.Stop()
	owe, stopping := time.After(stale), ctx.Done()
	var giveUp <-chan time.Time
	for d.feed(ctx); len(d.busy)+d.chores > 0; d.feed(ctx) {
		var stalled <-chan time.Time
		if len(d.queue) > 0 && len(d.busy) == d.width {
			stalled = time.After(stall)
		}
		select {
		case finish := <-d.done:
			finish()
		case <-stalled:
			d.width *= 2
		case <-owe:
			d.owe()
			pumping.Go(func() { t.heartbeat(ctx) })
		case <-second.C:
			if t.urgent.Swap(false) || time.Since(pumped) >= pumpEvery {
				pumped = time.Now()
				pumping.Go(func() { t.pump(ctx) })
			}
		case <-stopping:
			stopping, giveUp = nil, time.After(lastCall)
		case <-giveUp:
			d.abandon()
			return
		}
	}
	d.close(ctx)
}

func (d *dispatcher) add(ctx context.Context, k task) {
	if k.look {
		d.reconsider(ctx, k.job, true)
	} else {
		d.queue = append(d.queue, k)
	}
}

// await calls find off the dispatcher's loop, and queues the task that it returns.
func (d *dispatcher) await(ctx context.Context, find func() *task) {
	d.chores++
	go func() {
		k := find()
		d.done <- func() {
			if d.chores--; k != nil {
				d.add(ctx, *k)
				d.sort()
			}
		}
	}()
}

// sort puts runs before mere checks, which may be slow to fail.
func (d *dispatcher) sort() {
	slices.SortStableFunc(d.queue, func(a, b task) int {
		switch {
		case a.due == b.due:
			return a.since.Compare(b.since)
		case a.due:
			return -1
		}
		return 1
	})
}

// feed gives out every task that can go now.
func (d *dispatcher) feed(ctx context.Context) {
	for ctx.Err() == nil && len(d.busy) < min(d.width, d.catalog.Set.Settings.MaxParallel) {
		i := slices.IndexFunc(d.queue, d.ready)
		if i < 0 {
			return
		}
		k := d.queue[i]
		d.queue = slices.Delete(d.queue, i, i+1)
		d.busy[k.job.Name] = k.job
		var client *keeper.Client
		if n := len(d.idle); n > 0 {
			client, d.idle = d.idle[n-1], d.idle[:n-1]
		}
		go func() {
			o := d.order(client, k)
			d.done <- func() { d.served(ctx, k, o) }
		}()
	}
}

// countSeats finds how many seats others hold. Giving out more runs than there are
// free seats would let them race, and the longest-waiting might lose.
func (d *dispatcher) countSeats() {
	d.taken = max(0, keeper.SeatsTaken(d.Ledger, d.catalog.Set.Settings)-len(d.busy))
}

func (d *dispatcher) ready(k task) bool {
	full := d.noSeat || len(d.busy) >= max(1, d.catalog.Set.Settings.MaxParallel-d.taken)
	if d.busy[k.job.Name] != nil || k.due && full {
		return false
	}
	for _, other := range d.busy {
		if k.job.Lock != "" && other.Lock == k.job.Lock {
			return false
		}
	}
	return true
}

// served takes in the end of an order.
func (d *dispatcher) served(ctx context.Context, k task, o outcome) {
	delete(d.busy, k.job.Name)
	if o.client != nil {
		d.idle = append(d.idle, o.client)
	}
	if d.plan(o.NextAt); d.taken > 0 || o.NoSeat {
		d.countSeats()
	}
	if o.Reason == job.Queued {
		k.due = true
		d.deferred, d.noSeat = append(d.deferred, deferral{k, o.Detail}), d.noSeat || o.NoSeat
		return
	}
	if o.Reason != "" {
		d.decided(Entry{Name: k.job.Name, Ran: o.Run != nil, Reason: o.Reason, Detail: o.Detail, Run: o.Run})
	}
	if o.Run == nil {
		return
	}
	if o.Run.Status == run.NeedsYou {
		d.urgent.Store(true)
	}
	for _, waiting := range d.deferred { // a seat has come free
		d.queue = append(d.queue, waiting.task)
	}
	if len(d.deferred) > 0 {
		d.sort()
	}
	d.deferred, d.noSeat = nil, false
	d.followUp(ctx, k.job, o)
}

// owe keeps the slots of jobs that are still waiting from expiring, as other
// ticks would otherwise let them.
func (d *dispatcher) owe() {
	for _, k := range d.waiting() {
		if k.due && k.job.CatchUp != spec.Forever {
			d.chores++
			go func() {
				d.markQueued(k.task)
				d.done <- func() { d.chores-- }
			}()
		}
	}
}

func (d *dispatcher) waiting() []deferral {
	all := slices.Clone(d.deferred)
	for _, k := range d.queue {
		all = append(all, deferral{k, "every seat is taken"})
	}
	return all
}

func (t *tick) markQueued(k task) {
	order, ok := t.currentOrder(k)
	if !ok {
		return
	}
	_, err := t.Ledger.Step(ledger.About(order.Job), func(r *job.Record, now time.Time) error {
		r.Queue(order.Job, k.seenAt, now)
		return nil
	})
	t.trouble(wrap(k.job.Name, err))
}

// close leaves what could not start to a later tick, and lets the keepers go.
func (d *dispatcher) close(ctx context.Context) {
	for _, client := range d.idle {
		client.Close()
	}
	for _, k := range d.waiting() {
		if k.due && ctx.Err() == nil {
			d.markQueued(k.task)
			d.decided(Entry{Name: k.job.Name, Reason: job.Queued, Detail: k.detail})
		}
	}
}

// abandon leaves the runs that are still going to their keepers.
func (d *dispatcher) abandon() {
	for name := range d.busy {
		d.decided(Entry{Name: name, Reason: job.Running, Detail: "left to its keeper, which will record the result"})
	}
	go func() {
		for range len(d.busy) + d.chores {
			<-d.done
		}
	}()
}
