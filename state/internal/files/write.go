package files

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/walle/walle/state/internal/vfs"
)

// An Edit is given a record's bytes and returns the next ones, or nil to delete
// it. An error leaves the record alone, and is returned as it is.
type Edit func(old []byte, exists bool) (next []byte, err error)

// Update edits a record under its lock. The result is durable on return.
func (d *Dir) Update(key string, edit Edit) error {
	return d.update(key, edit, d.replace)
}

func (d *Dir) update(key string, edit Edit, replace func(key string, data []byte) error) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	lock, err := d.lockRecord(key)
	if err != nil {
		return d.unwritten(key, err)
	}
	defer lock.Close()

	old, err := d.Read(key)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	next, err := edit(old, err == nil)
	switch {
	case err != nil:
		return err
	case next == nil:
		return d.remove(key)
	}
	if err := replace(key, next); err != nil {
		return d.unwritten(key, err)
	}
	return d.commit(key)
}

// replace renames synced data over a record. The lock makes it safe for the
// temp file to have a fixed name, so crashes cannot pile them up.
func (d *Dir) replace(key string, data []byte) error {
	target := d.Path(key)
	temp := filepath.Join(filepath.Dir(target), "."+path.Base(lockName(key))+".tmp")
	return d.install(temp, target, func(f vfs.File) error { return writeSynced(f, data) })
}

// remove syncs the folder even if the record is gone already, since whoever
// removed it may have died before doing so.
func (d *Dir) remove(key string) error {
	if err := d.fs.Remove(d.Path(key)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return d.unwritten(key, err)
	}
	if err := d.commit(key); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// commit makes a record's rename or removal durable.
func (d *Dir) commit(key string) error {
	if err := d.syncFolders(path.Dir(key)); err != nil {
		return fmt.Errorf("%s was changed, but the change may not survive a power cut: %w; check the disk", d.Path(key), err)
	}
	return nil
}

// Draft replaces a record atomically, with no lock and no fsync.
func (d *Dir) Draft(key string, data []byte) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	target := d.Path(key)
	temp := filepath.Join(filepath.Dir(target), "."+path.Base(key)+".draft")
	if err := d.install(temp, target, func(f vfs.File) error { return f.Write(data) }); err != nil {
		return d.unwritten(key, err)
	}
	return nil
}

// Sync makes drafts durable. One that fails does not stop the others.
func (d *Dir) Sync(keys ...string) error {
	var folders []string
	var errs []error
	for _, key := range keys {
		err := CheckKey(key)
		if err == nil {
			err = d.syncFile(d.Path(key))
		}
		if err == nil {
			folders = append(folders, path.Dir(key))
		}
		errs = append(errs, err)
	}
	return errors.Join(append(errs, d.syncFolders(folders...))...)
}

// install fills a temp file and renames it to target, or leaves neither changed.
func (d *Dir) install(temp, target string, fill func(vfs.File) error) error {
	var f vfs.File
	err := d.inFolder(temp, func() (err error) {
		f, err = d.fs.Create(temp)
		return err
	})
	if err != nil {
		return err
	}
	if err = closeAfter(f, fill(f)); err == nil {
		err = d.fs.Rename(temp, target)
	}
	if err != nil {
		_ = d.fs.Remove(temp) // if it stays, the next write reuses it
	}
	return err
}

func (d *Dir) syncFile(path string) error {
	f, err := d.fs.Open(path)
	if err != nil {
		return err
	}
	return closeAfter(f, f.Sync())
}

func writeSynced(f vfs.File, data []byte) error {
	if err := f.Write(data); err != nil {
		return err
	}
	return f.Sync()
}

// closeAfter closes f, and returns err or else the error from closing.
func closeAfter(f vfs.File, err error) error {
	if closeErr := f.Close(); err == nil {
		return closeErr
	}
	return err
}

// unwritten explains a failure that came before the record was touched.
func (d *Dir) unwritten(key string, err error) error {
	fix := ""
	switch {
	case isFull(err):
		fix = "; free some space or inodes on that disk"
	case errors.Is(err, fs.ErrPermission):
		fix = "; check who owns " + d.root
	}
	return fmt.Errorf("cannot write %s (the old record is intact): %w%s", d.Path(key), err, fix)
}

func isFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }
