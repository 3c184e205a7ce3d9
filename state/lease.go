package state

import (
	"fmt"

	"github.com/walle/walle/state/internal/files"
)

// A Lease is the sole right to a name, such as "job/backup". It lasts until it
// is released or its process ends, with no timer, and child processes do not
// inherit it. Keep hold of it: the garbage collector may end a forgotten one.
//
// One in etcd is renewed in the background, and ends a LeaseTTL after its last renewal.
type Lease struct {
	_ [0]func() // not comparable, so that it can gain any field

	store *Store
	name  string
	held  interface {
		Update(key string, edit files.Edit) error
		Reserve(bytes int64) error
		Lost() <-chan struct{}
		Release() error
	}
}

// Hold takes a lease, without waiting for a holder: the error then wraps ErrHeld.
func (s *Store) Hold(name string) (*Lease, error) {
	l := &Lease{store: s, name: name}
	var err error
	if s.shared(name) {
		l.held, err = s.cluster.Hold(name)
	} else {
		l.held, err = s.files.Hold(name)
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}

// Held reports whether anyone, this process included, holds a lease. Asking
// never makes the lease look held to anyone else.
func (s *Store) Held(name string) (bool, error) { return s.backend(name).Held(name) }

// Lost is closed when a lease in etcd has a third of its time left and could not be
// renewed. Its holder should then stop what it is doing.
func (l *Lease) Lost() <-chan struct{} { return l.held.Lost() }

// Release gives up the lease and any room it reserved. A second call does nothing.
func (l *Lease) Release() error { return l.held.Release() }

// Reserve sets room aside, so that one Publish of up to that many bytes, over a
// record that exists, succeeds on a disk that has since filled. The room is used
// only if an ordinary write fails, and reserving it again costs next to nothing.
// A copy-on-write file system (APFS, Btrfs, ZFS) may not honour it.
func (l *Lease) Reserve(bytes int64) error { return l.held.Reserve(bytes) }

// Publish is Update by the holder of a lease. If the lease was released or lost,
// it writes nothing and the error wraps ErrFenced. The lease and the key must both
// be shared, or neither.
func Publish[T any](l *Lease, key string, change func(v *T, exists bool) error) error {
	if l.store.shared(key) != l.store.shared(l.name) {
		return fmt.Errorf("lease %s cannot guard %s, since only one of them is in etcd", l.name, key)
	}
	return unlessUnchanged(l.held.Update(key, edit(l.store, key, change)))
}
