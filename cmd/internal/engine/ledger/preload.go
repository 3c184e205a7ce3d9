package ledger

import (
	"cmp"

	"github.com/walle/walle/state"
)

// A Part is a kind of record of which each job has its own.
type Part string

// The parts that a reader of every job may want besides their records and acceptances.
const (
	Journals  Part = journalFolder
	Histories Part = "runs"
	Items     Part = inboxFolder
)

// Preloaded returns a ledger for looking at every job without a request to etcd for
// each. It sees no later change, so it is not for writing. With an error, its reads fail too.
func (l *Ledger) Preloaded(more ...Part) (reader *Ledger, err error) {
	reader = new(*l)
	for _, part := range append([]Part{JobsFolder, "accepted"}, more...) {
		var partErr error
		reader.Store, partErr = reader.Store.Preloaded(string(part))
		err = cmp.Or(err, partErr)
	}
	return reader, err
}

// SharedRevisions returns numbers that move when another host changes what people
// are shown. There are none outside a fleet, nor while etcd is out of reach.
func (l *Ledger) SharedRevisions() (all []state.Revision) {
	if l.Fleet == nil {
		return nil
	}
	for _, folder := range []string{JobsFolder, journalFolder, inboxFolder, outboxFolder, hostsFolder, "routes", "pools", "memory", "live"} {
		revision, err := l.Store.Revision(folder)
		if err != nil {
			return nil
		}
		all = append(all, revision)
	}
	return all
}
