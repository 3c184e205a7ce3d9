package ledger

import (
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
)

const (
	journalFolder = "activity"
	// JournalEntries is how many events each job's journal keeps.
	JournalEntries = 100
)

func journalKey(owner string) string { return journalFolder + "/" + owner }

// A Journal is the latest events of one job, and what a rebuilt record must know
// of a person's choices however long ago they were made.
type Journal struct {
	Disabled bool           `json:"disabled,omitempty"`
	ResetAt  time.Time      `json:"reset_at,omitzero"`
	Entries  []event.Notice `json:"entries"` // oldest first
}

// Journal reads the journal of a job, or of event.Self. Having none is no error.
func (l *Ledger) Journal(owner string) (Journal, error) {
	return Read[Journal](l, journalKey(owner))
}

func (l *Ledger) journal(owner string, events []event.Event) error {
	return Update(l, journalKey(owner), func(j *Journal, _ bool) error {
		for _, e := range events {
			if e.Amends || e.Type == event.Charged || slices.ContainsFunc(j.Entries, func(n event.Notice) bool { return n.ID == e.ID }) {
				continue
			}
			switch e.Type {
			case event.Disabled:
				j.Disabled = true
			case event.Enabled:
				j.Disabled, j.ResetAt = false, e.At
			}
			j.Entries = append(j.Entries, e.Notice)
		}
		j.Entries = j.Entries[max(0, len(j.Entries)-JournalEntries):]
		return nil
	})
}
