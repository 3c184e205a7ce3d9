package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/walle/walle/state/internal/vfs"
)

func (l *Lease) sparePath() string { return l.dir.leasePath(l.name, ".spare") }

// idlePath is where a spare waits between one lease and the next. Freeing its blocks
// and allocating them again would be a tenth of a short run on some disks.
func (l *Lease) idlePath() string { return filepath.Join(filepath.Dir(l.sparePath()), ".spare") }

// Reserve makes sure of a spare file with size bytes allocated. It is not
// synced: a power cut ends the lease too.
func (l *Lease) Reserve(size int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.check(); err != nil {
		return err
	}
	l.reserved = true
	if err := l.allocate(max(size, 1)); err != nil {
		return fmt.Errorf("cannot reserve %d bytes for a result: %w; check the space and inodes left on that disk", size, err)
	}
	return nil
}

func (l *Lease) allocate(size int64) error {
	open := l.dir.fs.Open // so that a failure to grow keeps the room that there is
	info, err := os.Stat(l.sparePath())
	if errors.Is(err, fs.ErrNotExist) && l.dir.fs.Rename(l.idlePath(), l.sparePath()) == nil {
		info, err = os.Stat(l.sparePath())
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		open = l.dir.fs.Create
	case err != nil || info.Size() >= size:
		return err
	}
	spare, err := open(l.sparePath())
	if err != nil {
		return err
	}
	return closeAfter(spare, spare.Allocate(size))
}

// spend turns the spare itself into the record. Deleting it to make room would
// hand that room to whatever is filling the disk.
func (l *Lease) spend(key string, data []byte) error {
	spare, err := l.dir.fs.Open(l.sparePath())
	if err != nil {
		return err
	}
	if err := closeAfter(spare, overwrite(spare, data)); err != nil {
		return err
	}
	return l.dir.fs.Rename(l.sparePath(), l.dir.Path(key))
}

func overwrite(f vfs.File, data []byte) error {
	if err := f.Write(data); err != nil {
		return err
	}
	if err := f.Truncate(int64(len(data))); err != nil {
		return err
	}
	return f.Sync()
}
