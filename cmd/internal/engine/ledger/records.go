package ledger

import (
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/state"
)

// These apply invariant 5 to every record but a job's: one that cannot be read is
// set aside and reported before anything takes its place.

// Update is state.Update for any record but a job's.
func Update[T any](l *Ledger, key string, change func(v *T, exists bool) error) error {
	err := state.Update(l.Store, key, change)
	if asCorrupt(err) == nil {
		return err
	}
	if err := setAside[T](l, key, nil); err != nil {
		return err
	}
	return state.Update(l.Store, key, change)
}

// Put is Update that replaces the record, whatever it held.
func Put[T any](l *Ledger, key string, v T) error {
	return Update(l, key, func(stored *T, _ bool) error {
		*stored = v
		return nil
	})
}

// Read returns a record, which is zero if there is none.
func Read[T any](l *Ledger, key string) (T, error) {
	v, err := state.Get[T](l.Store, key)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return v, err
}

// setAside posts its report on walle's own board, for the next tick to hand on.
func setAside[T any](l *Ledger, key string, replacement *T) error {
	kept, err := state.SetAside(l.Store, key, replacement)
	if err != nil || kept == "" {
		return err
	}
	id := event.Self + "." + strings.ReplaceAll(key, "/", "-")
	standing := "walle goes on without what it held; see whether `walle doctor` finds anything to mend, and mark this reviewed"
	if replacement != nil {
		standing = "it was rebuilt, so there is nothing to do but mark this reviewed"
	}
	return l.editSystem(func(s *System, now time.Time) {
		s.Post(event.Owner{}, event.Event{Alert: true, Opens: id, Notice: event.Notice{
			Type:    event.CorruptRecord,
			Message: "the record " + key + " could not be read; it was moved to " + kept + "\n" + standing,
			Next:    "walle inbox review " + id,
		}}, now)
	})
}

// ReadAll reads a folder's records. Those that cannot be read are in the error,
// and do not hide the rest.
func ReadAll[T any](l *Ledger, folder string) ([]T, error) {
	names, err := l.names(folder)
	records, store := make([]T, 0, len(names)), l.Store
	if len(names) > 1 {
		if store, err = store.Preloaded(folder); err != nil {
			return records, err
		}
	}
	for _, name := range names {
		v, readErr := state.Get[T](store, folder+"/"+name)
		if readErr == nil {
			records = append(records, v)
		} else if !errors.Is(readErr, fs.ErrNotExist) { // it was deleted meanwhile
			err = errors.Join(err, readErr)
		}
	}
	return records, err
}

// MendAll is ReadAll for a writer, which sets aside what it cannot read.
func MendAll[T any](l *Ledger, folder string) ([]T, error) {
	records, err := ReadAll[T](l, folder)
	if asCorrupt(err) == nil {
		return records, err
	}
	names, err := l.names(folder)
	for _, name := range names {
		err = errors.Join(err, setAside[T](l, folder+"/"+name, nil))
	}
	return records, err
}
