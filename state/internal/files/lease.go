package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

// The ways to be without a lease.
var (
	ErrHeld   = errors.New("held by another")
	ErrFenced = errors.New("no longer held")
)

// A Lease is an exclusive flock, which the kernel frees when its holder dies.
type Lease struct {
	dir  *Dir
	name string
	lock *flock.Flock
	file fs.FileInfo // the lock file that was locked

	mu       sync.Mutex // keeps Release from overtaking a write
	reserved bool
}

func (d *Dir) leasePath(name, ext string) string {
	return filepath.Join(d.root, leasesFolder, name+ext)
}

// Hold takes a lease, or fails with ErrHeld.
func (d *Dir) Hold(name string) (*Lease, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	l := &Lease{dir: d, name: name, lock: newLock(d.leasePath(name, ".lock"), os.O_CREATE)}
	err := d.await(l.lock, l.try)
	if err == nil {
		l.file, err = l.lock.Stat()
	}
	if err != nil {
		l.lock.Close()
		return nil, fmt.Errorf("lease %s: %w", name, err)
	}
	return l, nil
}

// try reports false, with no error, if only a passing probe was in the way.
func (l *Lease) try() (bool, error) {
	if locked, err := l.dir.tryLock(l.lock); locked || err != nil {
		return locked, err
	}
	held, err := l.dir.Held(l.name)
	if held {
		return false, ErrHeld
	}
	return false, err
}

// Held probes a lease with a shared lock, which only a holder can refuse.
func (d *Dir) Held(name string) (bool, error) {
	if err := CheckName(name); err != nil {
		return false, err
	}
	probe := newLock(d.leasePath(name, ".lock"), 0)
	defer probe.Close()
	free, err := probe.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !free && err == nil, err
}

// check returns ErrFenced unless the lease still excludes others, which it does
// not once its lock file has been deleted or replaced.
func (l *Lease) check() error {
	if !l.lock.Locked() {
		return fmt.Errorf("lease %s: %w: it was released", l.name, ErrFenced)
	}
	file, err := os.Stat(l.lock.Path())
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(file, l.file) {
		return fmt.Errorf("lease %s: %w: %s was deleted or replaced", l.name, ErrFenced, l.lock.Path())
	}
	return err
}

// Update is Dir.Update for as long as the lease is held. On a full disk it
// writes to the reserved room, unless edit has only just reserved that for a later write.
func (l *Lease) Update(key string, edit Edit) error {
	l.mu.Lock()
	was := l.reserved
	l.mu.Unlock()
	fenced := func(old []byte, exists bool) ([]byte, error) {
		if err := l.check(); err != nil {
			return nil, err
		}
		return edit(old, exists)
	}
	return l.dir.update(key, fenced, func(key string, data []byte) error { return l.replace(key, data, was) })
}

func (l *Lease) replace(key string, data []byte, wasReserved bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.check(); err != nil { // again, as the edit may have been slow
		return err
	}
	err := l.dir.replace(key, data)
	if !isFull(err) || l.reserved && !wasReserved {
		return err
	}
	if spareErr := l.spend(key, data); !errors.Is(spareErr, fs.ErrNotExist) {
		return spareErr
	}
	return err
}

// Release gives up the lease, and leaves its reserved room for the next. A second call does nothing.
func (l *Lease) Release() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Once fenced, the spare may be a later holder's.
	if l.reserved && l.check() == nil {
		_ = l.dir.fs.Rename(l.sparePath(), l.idlePath()) // if it stays, the next holder reuses it
	}
	return l.lock.Unlock()
}

// Lost is never closed, since the kernel takes no flock away.
func (l *Lease) Lost() <-chan struct{} { return nil }
