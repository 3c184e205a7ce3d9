package ledger

import (
	"errors"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/state"
)

// A payload is the data of a trigger event, from its arrival until its run starts.
type payload struct {
	Event run.Trigger `json:"event"`
	Data  string      `json:"data"`
}

func payloadFolder(name string) string { return "events/" + name }

// payloadName has a dot, so that all of a job's payloads share one lock file.
func payloadName(t run.Trigger) string { return "event." + job.Digest(t.ID) }

// Offer is for use inside a Change: it queues an event, and stores its data before
// the record that names it.
func (l *Ledger) Offer(r *job.Record, t run.Trigger, data string) error {
	if err := r.Triggers.Offer(t); err != nil {
		return err
	}
	return Put(l, payloadFolder(r.Name)+"/"+payloadName(t), payload{t, data})
}

// Payload returns the data of an event that Offer took.
func (l *Ledger) Payload(name string, t run.Trigger) (string, error) {
	p, err := state.Get[payload](l.Store, payloadFolder(name)+"/"+payloadName(t))
	return p.Data, err
}

// keptEvents returns the events whose data is stored, oldest first.
func (l *Ledger) keptEvents(name string) (events []run.Trigger) {
	payloads, _ := ReadAll[payload](l, payloadFolder(name)) // one that cannot be read is set aside by the sweep
	for _, p := range payloads {
		events = append(events, p.Event)
	}
	slices.SortStableFunc(events, func(a, b run.Trigger) int { return a.At.Compare(b.At) })
	return events
}

// ParkIfDamaged sets aside an event whose data cannot be read, before any run is
// claimed for it, and reports whether it did.
func (l *Ledger) ParkIfDamaged(name string, t *run.Trigger) (bool, error) {
	if t == nil || t.Source == run.After {
		return false, nil
	}
	_, cause := l.Payload(name, *t)
	if cause == nil || !absent(cause) {
		return false, cause
	}
	if _, err := state.SetAside[payload](l.Store, payloadFolder(name)+"/"+payloadName(*t), nil); err != nil {
		return false, err
	}
	_, err := l.Edit(name, func(r *job.Record, now time.Time) error {
		r.Park(*t, cause.Error(), now)
		return nil
	})
	return err == nil, err
}

// sweepEvents deletes the payloads that no run is left to read.
func (l *Ledger) sweepEvents(seen job.Record) error {
	if len(seen.Triggers.Seen) == 0 {
		return nil
	}
	spent := func(r *job.Record) ([]string, error) {
		names, err := l.names(payloadFolder(r.Name))
		return slices.DeleteFunc(names, func(name string) bool {
			return r.Damage != nil || slices.ContainsFunc(r.OpenTriggers(), func(t run.Trigger) bool { return payloadName(t) == name })
		}), err
	}
	if names, err := spent(&seen); len(names) == 0 {
		return err
	}
	// Under the record's lock, so that an event which is just arriving is not swept.
	_, err := l.Edit(seen.Name, func(r *job.Record, now time.Time) error {
		names, err := spent(r)
		for _, name := range names {
			key := payloadFolder(r.Name) + "/" + name
			if l.arriving(r, key, now) {
				continue
			}
			if err = errors.Join(err, setAside[payload](l, key, nil)); err == nil {
				err = l.Store.Delete(key)
			}
		}
		return err
	})
	return err
}

// arriving reports whether a payload may be of an event that another host is about to
// put in the record, on which a fleet has no lock.
func (l *Ledger) arriving(r *job.Record, key string, now time.Time) bool {
	if l.Fleet == nil {
		return false
	}
	p, err := state.Get[payload](l.Store, key)
	return !absent(err) || err == nil && !slices.Contains(r.Triggers.Seen, job.Digest(p.Event.ID)) && now.Sub(p.Event.At).Abs() < time.Hour
}
