package ledger

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/inbox"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/outbox"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/state"
)

// HandOn derives a job's events, and then takes them out of its record.
func (l *Ledger) HandOn(name string) error {
	// One process at a time, reading afresh, or an alert that was delivered
	// meanwhile would be put in the outbox again.
	return l.exclusively("events/"+name, func() error {
		r, err := l.Record(name)
		if err != nil || len(r.Events) == 0 {
			return err
		}
		done, err := l.derive(name, r.Events)
		_, dropErr := l.Edit(name, func(now *job.Record, _ time.Time) error {
			now.Drop(done)
			return nil
		})
		return errors.Join(err, dropErr)
	})
}

// derive does what events call for, and returns those that are done with. Doing it
// twice does no harm. One that fails holds back only those about the same inbox item.
func (l *Ledger) derive(owner string, events []event.Event) (done []event.Event, err error) {
	stuck := map[string]bool{}
	for _, e := range events {
		item := e.Opens + e.Closes
		if stuck[item] {
			continue
		}
		if eventErr := l.deriveOne(e); eventErr != nil {
			err, stuck[item] = errors.Join(err, fmt.Errorf("handing on %s: %w", e.ID, eventErr)), item != ""
		} else {
			done = append(done, e)
		}
	}
	if journalErr := l.journal(owner, done); journalErr != nil {
		// A rebuilt record depends on these. The rest are not worth alerting twice for.
		done = slices.DeleteFunc(done, func(e event.Event) bool { return e.Type == event.Disabled || e.Type == event.Enabled })
		err = errors.Join(err, journalErr)
	}
	return done, err
}

func (l *Ledger) deriveOne(e event.Event) error {
	for _, step := range []func(event.Event) error{l.fileReview, l.settleCharge, l.moveInbox, l.startFollowers, l.enqueue} {
		if err := step(e); err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) fileReview(e event.Event) error {
	name, n, ok := run.ParseID(e.Run)
	if e.Review == nil || !ok {
		return nil
	}
	return Update(l, runKey(name, n, reviewFile), func(r *run.Review, _ bool) error {
		if r.Resolution != "" {
			return state.Unchanged
		}
		*r = *e.Review
		return nil
	})
}

func (l *Ledger) moveInbox(e event.Event) error {
	switch {
	case e.Closes != "":
		return l.Store.Delete(inboxKey(e.Closes))
	case e.Opens != "":
		return Update(l, inboxKey(e.Opens), func(item *inbox.Item, _ bool) error {
			*item = item.Opened(e)
			return nil
		})
	}
	return nil
}

func (l *Ledger) startFollowers(e event.Event) error {
	for _, name := range e.Starts {
		_, err := l.Edit(name, func(r *job.Record, _ time.Time) error {
			if r.Off || r.Disabled {
				return nil
			}
			return r.Triggers.Offer(run.Trigger{ID: e.Run, Source: run.After, At: e.At})
		})
		_, newer := errors.AsType[*state.NewerError](err) // that job does not run at all, and every tick says so
		if err != nil && !newer && !errors.Is(err, job.ErrDuplicate) {
			return err
		}
	}
	return nil
}

func (l *Ledger) enqueue(e event.Event) error {
	if !e.Alert {
		return nil
	}
	return Update(l, outboxKey(e.ID), func(a *outbox.Alert, exists bool) error {
		if exists {
			return state.Unchanged
		}
		*a = outbox.Alert{Notice: e.Notice, Channels: e.Channels}
		return nil
	})
}
