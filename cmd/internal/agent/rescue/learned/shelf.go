// Package learned keeps what rescue has seen and learned: a record for each missed
// prompt, the parser rules that models proposed, warnings, and a person's approvals.
// It must hold no policy, and approves nothing.
package learned

import (
	"errors"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/state"
)

// Folder holds all of this package's records.
const Folder = "rescue"

// The most records of each kind.
const (
	MaxRescues  = 200
	MaxParsers  = 50
	MaxWarnings = 100
	MaxSignals  = 200
)

type record interface {
	name() string
	worth() (matters bool, at time.Time)
}

// A Shelf is a folder of records of one kind, of bounded size.
type Shelf[T record] struct {
	ledger *ledger.Ledger
	folder string
	limit  int
}

// Rescues are filed by fingerprint.
func Rescues(l *ledger.Ledger) Shelf[Rescue] { return Shelf[Rescue]{l, Folder + "/misses", MaxRescues} }

// Parsers are filed by id.
func Parsers(l *ledger.Ledger) Shelf[Parser] {
	return Shelf[Parser]{l, Folder + "/parsers", MaxParsers}
}

// Warnings are filed by the fingerprint that they are about.
func Warnings(l *ledger.Ledger) Shelf[Warning] {
	return Shelf[Warning]{l, Folder + "/warnings", MaxWarnings}
}

// Signals are filed by id.
func Signals(l *ledger.Ledger) Shelf[Signal] {
	return Shelf[Signal]{l, Folder + "/signals", MaxSignals}
}

// Get reads one record. The error wraps fs.ErrNotExist if there is none.
func (s Shelf[T]) Get(id string) (T, error) { return state.Get[T](s.ledger.Store, s.folder+"/"+id) }

// Delete removes one record.
func (s Shelf[T]) Delete(id string) error { return s.ledger.Store.Delete(s.folder + "/" + id) }

// Remove is Delete for an id that a person typed. It reports whether there was one.
func (s Shelf[T]) Remove(id string) (found bool, err error) {
	entries, err := s.ledger.Store.List(s.folder)
	if !slices.ContainsFunc(entries, func(e state.Entry) bool { return e.Name == id }) {
		return false, err
	}
	return true, s.Delete(id)
}

// All returns the records that can be read, those most worth keeping first, and an
// error for any that cannot.
func (s Shelf[T]) All() ([]T, error) {
	all, err := ledger.ReadAll[T](s.ledger, s.folder)
	return byWorth(all), err
}

// Mend is All for a writer, which sets aside what it cannot read.
func (s Shelf[T]) Mend() ([]T, error) {
	all, err := ledger.MendAll[T](s.ledger, s.folder)
	return byWorth(all), err
}

// Put changes a record or makes it. A new one may push out the least worth keeping.
func (s Shelf[T]) Put(id string, change func(v *T, now time.Time)) error {
	var added bool
	err := ledger.Update(s.ledger, s.folder+"/"+id, func(v *T, exists bool) error {
		added = !exists
		change(v, s.ledger.Clock.Now())
		return nil
	})
	if err != nil || !added {
		return err
	}
	others, err := s.Mend()
	others = slices.DeleteFunc(others, func(v T) bool { return v.name() == id })
	for _, v := range others[min(len(others), s.limit-1):] {
		err = errors.Join(err, s.Delete(v.name()))
	}
	return err
}

// Edit changes a record, unless it has been removed meanwhile.
func (s Shelf[T]) Edit(id string, change func(v *T, now time.Time)) error {
	return ledger.Update(s.ledger, s.folder+"/"+id, func(v *T, exists bool) error {
		if !exists {
			return state.Unchanged
		}
		change(v, s.ledger.Clock.Now())
		return nil
	})
}

// byWorth puts first what matters, and then what is newer.
func byWorth[T record](records []T) []T {
	slices.SortStableFunc(records, func(a, b T) int {
		aMatters, aAt := a.worth()
		bMatters, bAt := b.worth()
		switch {
		case aMatters == bMatters:
			return bAt.Compare(aAt)
		case aMatters:
			return -1
		}
		return 1
	})
	return records
}
