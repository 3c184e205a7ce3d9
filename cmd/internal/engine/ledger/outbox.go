package ledger

import (
	"errors"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/outbox"
	"github.com/walle/walle/state"
)

const (
	outboxFolder = "outbox"
	deadFolder   = "dead" // apart, so that dead letters cost a tick nothing
)

func outboxKey(id string) string { return outboxFolder + "/" + id }

// Outbox returns the alerts on their way, oldest first.
func (l *Ledger) Outbox() ([]outbox.Alert, error) {
	return inOrder(ReadAll[outbox.Alert](l, outboxFolder))
}

// MendOutbox is Outbox for a tick, which sets aside what it cannot read.
func (l *Ledger) MendOutbox() ([]outbox.Alert, error) {
	return inOrder(MendAll[outbox.Alert](l, outboxFolder))
}

// DeadLetters returns the alerts that some channel never took, oldest first.
func (l *Ledger) DeadLetters() ([]outbox.Alert, error) {
	return inOrder(ReadAll[outbox.Alert](l, deadFolder))
}

// DeadLettersID is the inbox item that stands for all dead letters.
const DeadLettersID = event.Self + "." + string(event.DeadLetters)

// CountDead counts the dead letters, and reads one, at a cost that hardly grows with their number.
func (l *Ledger) CountDead() (n int, sample outbox.Alert) {
	ids, _ := l.names(deadFolder)
	if len(ids) > 0 {
		sample, _ = state.Get[outbox.Alert](l.Store, deadFolder+"/"+ids[len(ids)-1])
	}
	return len(ids), sample
}

func inOrder(alerts []outbox.Alert, err error) ([]outbox.Alert, error) {
	slices.SortStableFunc(alerts, func(a, b outbox.Alert) int { return a.At.Compare(b.At) })
	return alerts, err
}

// Tried records an attempt to deliver an alert. An empty cause means that it arrived.
func (l *Ledger) Tried(id, channel, cause string) error {
	return Update(l, outboxKey(id), func(a *outbox.Alert, exists bool) error {
		if !exists {
			return state.Unchanged
		}
		a.Tried(channel, cause, l.Clock.Now())
		return nil
	})
}

// Delivered takes an alert out of the outbox.
func (l *Ledger) Delivered(id string) error { return l.Store.Delete(outboxKey(id)) }

// Bury makes an alert a dead letter. A reminder is not kept, since the next says the same.
func (l *Ledger) Bury(a outbox.Alert) error {
	if a.Type == event.Reminder {
		return l.Delivered(a.ID)
	}
	return l.move(a, outboxFolder, deadFolder)
}

// Revive puts the dead letters back in the outbox, and returns how many there were.
func (l *Ledger) Revive() (int, error) {
	dead, err := MendAll[outbox.Alert](l, deadFolder)
	for _, a := range dead {
		a.Revive()
		err = errors.Join(err, l.move(a, deadFolder, outboxFolder))
	}
	if err == nil && len(dead) > 0 {
		err = l.StepSystem(func(s *System, now time.Time) {
			if _, raised := s.Raised[DeadLettersID]; raised {
				s.Dismiss(event.Owner{}, DeadLettersID, now)
			}
		})
	}
	return len(dead), err
}

// move writes before it deletes, so that a crash leaves two copies rather than none.
func (l *Ledger) move(a outbox.Alert, from, to string) error {
	err := Put(l, to+"/"+a.ID, a)
	if err != nil {
		return err
	}
	return l.Store.Delete(from + "/" + a.ID)
}
