package ledger

import (
	"strconv"
	"testing"

	"github.com/walle/walle/cmd/internal/model/event"
)

func TestATimelineKeepsTheLastHundredEvents(t *testing.T) {
	l, events := Open(t.TempDir(), 0), make([]event.Event, 101)
	for i := range events {
		events[i].ID = strconv.Itoa(i)
	}
	if err := l.journal("job", events); err != nil {
		t.Fatal(err)
	}
	if j, err := l.Journal("job"); err != nil || len(j.Entries) != 100 || j.Entries[0].ID != "1" {
		t.Errorf("it has %d events: %v", len(j.Entries), err)
	}
}
