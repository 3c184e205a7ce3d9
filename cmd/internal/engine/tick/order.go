package tick

import (
	"context"
	"errors"
	"time"

	"github.com/walle/walle/cmd/internal/engine/catalog"
	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// An outcome is how a task ended. With no Reason, there is nothing to say of the job.
type outcome struct {
	keeper.Result
	client    *keeper.Client // if it can take another order
	followers []string
}

// order has a keeper serve a task, starting one if client is nil.
func (t *tick) order(client *keeper.Client, k task) outcome {
	order, ok := t.currentOrder(k)
	if !ok {
		return outcome{client: client}
	}
	var err error
	if client == nil {
		if client, err = keeper.Start(t.Ledger); err != nil {
			t.trouble(wrap(k.job.Name, err))
			return outcome{}
		}
	}
	var started *run.Run
	result, err := client.Do(order, func(r keeper.Report) {
		if r.Started != nil {
			started = r.Started
		}
	})
	switch {
	case err != nil && started != nil:
		return outcome{Result: keeper.Result{Reason: started.Reason, Run: started, Detail: err.Error() + "; the next tick recovers the run"}}
	case err != nil:
		t.trouble(wrap(k.job.Name, err))
		return outcome{}
	case result.Error != "":
		t.trouble(wrap(k.job.Name, errors.New(result.Error)))
	}
	if result.Retiring {
		client.Close()
		client = nil
	}
	return outcome{result, client, order.Followers}
}

// currentOrder reads the recipe again if the task has waited, so that a job which
// was edited, disabled or removed meanwhile does not run as it used to be.
func (t *tick) currentOrder(k task) (keeper.Order, bool) {
	set, j, followers := t.catalog.Set, k.job, t.followers
	if time.Since(k.loaded) > time.Second {
		var err error
		if set, err = t.catalog.Load(j.Name); err != nil || set.Job(j.Name) == nil {
			return keeper.Order{}, false
		}
		j, followers = set.Job(j.Name), catalog.Followers(set)
	}
	order := keeper.NewOrder(set, j, followers[j.Name])
	order.SeenAt = k.seenAt
	return order, true
}

// followUp finds the work that a finished run has left: the jobs that come after
// it, and its own job's next event.
func (d *dispatcher) followUp(ctx context.Context, j *spec.Job, o outcome) {
	if o.Run.Status == run.Succeeded {
		for _, name := range o.followers {
			d.reconsider(ctx, &spec.Job{Name: name}, false)
		}
	}
	if j.Trigger != nil && o.Run.Status != run.Running {
		d.reconsider(ctx, j, false)
	}
}

// reconsider takes a fresh look at a job, and queues it if it is due. The first look
// of a tick also says why a job is not.
func (d *dispatcher) reconsider(ctx context.Context, j *spec.Job, first bool) {
	d.await(ctx, func() *task {
		k, err := d.afresh(ctx, j, first)
		d.trouble(err)
		return k
	})
}

func (t *tick) afresh(ctx context.Context, j *spec.Job, first bool) (*task, error) {
	if !first {
		set, err := t.catalog.Load(j.Name)
		if err != nil || set.Job(j.Name) == nil {
			return nil, nil //nolint:nilerr // the next tick reports a recipe that has gone
		}
		j = set.Job(j.Name)
	}
	// A run often consumes the file that triggered it, and that falling edge must be seen.
	again := j.Trigger != nil && !first
	if j.Trigger != nil && (first || j.Trigger.File != nil) {
		if err := t.look(ctx, j); err != nil {
			return nil, wrap(j.Name, err)
		}
	}
	r, k, err := t.consider(ledger.About(j), false)
	switch {
	case k == nil && first && err == nil:
		t.decided(Entry{Name: j.Name, Reason: job.Decide(j, &r, t.Ledger.Clock.Now()).Reason})
	case k != nil && again && (!k.due || k.since.After(t.report.At)):
		k = nil // only a backlog is worked off, or a job that trips its own trigger would never let the tick end
	}
	return k, err
}
