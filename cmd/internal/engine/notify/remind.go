package notify

import (
	"errors"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/inbox"
	"github.com/walle/walle/cmd/internal/model/outbox"
	"github.com/walle/walle/cmd/internal/model/words"
)

const (
	remindEvery = 24 * time.Hour
	remindOf    = 10 // items named in a reminder
)

// Remind posts one alert a day for as long as anything has waited that long for a
// person. It also hands on whatever else is on walle's own board.
func (n *Notifier) Remind() error {
	items, err := n.ledger.MendInbox()
	return errors.Join(err, n.ledger.StepSystem(func(s *ledger.System, now time.Time) {
		if s.RemindedAt.After(now) {
			s.RemindedAt = now
		}
		// Any age but the last day's is due, so that a clock jump cannot hush it.
		if len(items) == 0 || now.Sub(items[0].Since).Abs() < remindEvery || now.Sub(s.RemindedAt) < remindEvery {
			return
		}
		s.RemindedAt = now
		s.Post(event.Owner{}, event.Event{Alert: true, Notice: event.Notice{Type: event.Reminder, Message: reminder(items, now), Next: "walle inbox"}}, now)
	}))
}

func reminder(items []inbox.Item, now time.Time) string {
	lines := []string{words.Count(len(items), "item") + " still waiting for you"}
	for _, item := range items[:min(len(items), remindOf)] {
		lines = append(lines, outbox.Headline(event.Notice{Type: item.Type, Job: item.Job})+" for "+
			words.About(now.Sub(item.Since))+": "+words.Line(item.Message, 160))
	}
	return strings.Join(lines, "\n")
}
