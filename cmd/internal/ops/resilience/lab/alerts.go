package lab

import (
	"encoding/json"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/channel"
	"github.com/walle/walle/cmd/internal/model/event"
)

// Heard returns the alerts that the channel took, by its own account.
func (l *Lab) Heard() []event.Notice { return l.alerts("heard") }

// Refused returns the alerts that the channel was offered while it was Offline.
func (l *Lab) Refused() []event.Notice { return l.alerts("refused") }

func (l *Lab) alerts(file string) (all []event.Notice) {
	for _, line := range l.Lines(file) {
		var m channel.Message
		l.Check(json.Unmarshal([]byte(line), &m))
		all = append(all, m.Alerts...)
	}
	return all
}

// ExpectTold checks that the channel has heard of something. Walle's own alerts have no job.
func (l *Lab) ExpectTold(name string, t event.Type) {
	told := slices.ContainsFunc(l.Heard(), func(n event.Notice) bool { return n.Job == name && n.Type == t })
	l.Expect(told, "the %s alert for %q never arrived", t, name)
}

// ExpectDrained checks that no alert is still on its way, and that each one in a
// job's timeline has arrived.
func (l *Lab) ExpectDrained() {
	reader := l.Ledger()
	pending, err := reader.Outbox()
	l.Check(err)
	l.Expect(len(pending) == 0, "the outbox still holds %d alerts", len(pending))

	heard := map[string]bool{}
	for _, n := range l.Heard() {
		heard[n.ID] = true
	}
	names, err := reader.Names()
	l.Check(err)
	for _, name := range names {
		l.Expect(len(l.Record(name).Events) == 0, "%s has events that were never handed on", name)
		journal, err := reader.Journal(name)
		l.Check(err)
		for _, n := range journal.Entries {
			l.Expect(heard[n.ID] || !alwaysAlerts(n.Type), "the %s alert %s never arrived", n.Type, n.ID)
		}
	}
}

func alwaysAlerts(t event.Type) bool {
	switch t {
	case event.Failing, event.NeedsAttention, event.NeedsYou, event.CorruptRecord, event.Unaccepted:
		return true
	}
	return false
}
