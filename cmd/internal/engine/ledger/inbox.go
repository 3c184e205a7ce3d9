package ledger

import (
	"slices"

	"github.com/walle/walle/cmd/internal/model/inbox"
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
	return oldestFirst(readAll[inbox.Item](l, inboxFolder))
}

// MendInbox is Inbox for a tick, which sets aside what it cannot read.
func (l *Ledger) MendInbox() ([]inbox.Item, error) {
	return oldestFirst(mendAll[inbox.Item](l, inboxFolder))
}

func oldestFirst(items []inbox.Item, err error) ([]inbox.Item, error) {
	slices.SortStableFunc(items, func(a, b inbox.Item) int { return a.Since.Compare(b.Since) })
	return items, err
}
