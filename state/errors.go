package state

import (
	"errors"
	"fmt"

	"github.com/walle/walle/state/internal/files"
)

// Unchanged is returned by a change function that has nothing to write. Like
// fs.SkipDir it is a signal, and Update and Publish then return nil.
var Unchanged = errors.New("record unchanged") //nolint:revive,staticcheck // not a failure, so not named as one

var (
	// ErrHeld means that someone else holds the lease.
	ErrHeld = files.ErrHeld

	// ErrFenced means that a lease was released or lost, so that another may hold it.
	ErrFenced = files.ErrFenced
)

// A CorruptError means that a record's bytes were read and make no sense.
// Retrying will not help; SetAside will.
type CorruptError struct {
	_ [0]func() // not comparable, so that it can gain any field

	Path string // of its file, or in etcd
	Err  error  // why it could not be decoded
}

// Error gives the record's place, and what is wrong with it.
func (e *CorruptError) Error() string { return fmt.Sprintf("%s is corrupt: %v", e.Path, e.Err) }

// Unwrap returns Err.
func (e *CorruptError) Unwrap() error { return e.Err }

// A NewerError means that a record is in a format from a later release.
type NewerError struct {
	_ [0]func() // not comparable, so that it can gain any field

	Path    string // of its file, or in etcd
	Version int    // the record's
}

// Error gives the record's place and both versions, and says to upgrade.
func (e *NewerError) Error() string {
	return fmt.Sprintf("%s was written by a newer walle (record version %d, and this one reads %d); upgrade walle", e.Path, e.Version, version)
}
