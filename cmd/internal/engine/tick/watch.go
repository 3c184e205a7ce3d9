package tick

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/cmd/internal/engine/trigger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// look looks at a job's file or page, and queues an event for a rising edge. It
// holds a lease, since two looks recorded out of order would make a false edge.
func (t *tick) look(ctx context.Context, j *spec.Job) error {
	lease, err := t.Ledger.Store.Hold("watch/" + j.Name)
	if errors.Is(err, state.ErrHeld) {
		return nil
	} else if err != nil {
		return err
	}
	defer lease.Release()

	sight, lookErr := trigger.Look(ctx, *j.Trigger)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // a look that was cut short says nothing
	}
	masker := secrets.OfJob(j, t.catalog.Set.Settings)
	sight.Detail.Match = masker.String(sight.Detail.Match)
	r, err := t.Ledger.Step(ledger.About(j), func(r *job.Record, now time.Time) error {
		if !r.ShouldLook(j, now) || !t.Ledger.Watches(j, r) {
			return nil
		}
		if t.Ledger.Fleet != nil && j.Trigger.File != nil {
			r.Triggers.Watch.Host = t.Ledger.Here
		}
		if lookErr != nil {
			r.CouldNotSee(j, masker.String(lookErr.Error()), now)
			return nil //nolint:nilerr // it is the job's trouble, not the tick's
		}
		edge, rising := r.Saw(j, sight.Holds, sight.Mark, now)
		if !rising {
			return nil
		}
		data, _ := json.Marshal(sight.Detail)
		return t.Ledger.Offer(r, edge, string(data))
	})
	if errors.Is(err, job.ErrBacklog) {
		return nil // nothing was recorded, so the edge is seen again when there is room
	} else if err != nil {
		return err
	}
	return t.Ledger.Settle(r, t.catalog.Set.Settings.Retention.Runs)
}
