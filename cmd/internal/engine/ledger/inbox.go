package ledger

import (
	"errors"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/model/inbox"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/state"
)

const inboxFolder = "inbox"

func inboxKey(id string) string { return inboxFolder + "/" + id }

// Item reads one inbox item.
func (l *Ledger) Item(id string) (inbox.Item, error) {
	return state.Get[inbox.Item](l.Store, inboxKey(id))
}

// Inbox returns all that waits for a person, oldest first. An item that cannot be
// read is in the error, and does not hide the rest.
func (l *Ledger) Inbox() ([]inbox.Item, error) {
	return oldestFirst(ReadAll[inbox.Item](l, inboxFolder))
}

// MendInbox is Inbox for a tick, which sets aside what it cannot read and opens it afresh.
func (l *Ledger) MendInbox() ([]inbox.Item, error) {
	items, err := l.Inbox()
	if asCorrupt(err) == nil {
		return items, err
	}
	ids, _ := l.names(inboxFolder)
	_, err = MendAll[inbox.Item](l, inboxFolder)
	for _, id := range ids {
		name, _, _ := strings.Cut(id, ".")
		if r, readErr := l.Record(name); readErr == nil && !slices.ContainsFunc(items, func(i inbox.Item) bool { return i.ID == id }) {
			err = errors.Join(err, l.Reopen(r))
		}
	}
	return items, err
}

func oldestFirst(items []inbox.Item, err error) ([]inbox.Item, error) {
	slices.SortStableFunc(items, func(a, b inbox.Item) int { return a.Since.Compare(b.Since) })
	return items, err
}

// Reopen puts back the inbox items that a job's record and history call for, in
// case one was damaged or deleted. Nobody is alerted again.
func (l *Ledger) Reopen(seen job.Record) error {
	if seen.LastRun == 0 && len(seen.Raised) == 0 {
		return nil
	}
	return l.exclusively("events/"+seen.Name, func() error {
		r, err := l.Record(seen.Name)
		if err != nil || len(r.Events) > 0 {
			return nil //nolint:nilerr // its events are yet to be handed on, or there is no record to go by
		}
		wanted := r.OpenConditions(r.Name)
		numbers, err := l.RunNumbers(r.Name)
		for _, n := range numbers {
			if past, runErr := l.Run(r, n); runErr == nil && past.Status == run.NeedsYou {
				if _, reviewErr := l.Review(r.Name, n); reviewErr != nil {
					wanted = append(wanted, r.Incident(past))
				}
			}
		}
		for _, e := range wanted {
			if _, readErr := l.Item(e.Opens); readErr != nil {
				err = errors.Join(err, l.moveInbox(e))
			}
		}
		return err
	})
}
