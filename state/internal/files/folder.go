package files

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// inFolder calls create, and again after making the file's folder if that was missing.
func (d *Dir) inFolder(file string, create func() error) error {
	if err := create(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := d.makeFolder(filepath.Dir(file)); err != nil {
		return err
	}
	return create()
}

// makeFolder makes a folder and its parents. It syncs only those above the
// store, as syncFolders sees to the rest when a durable write needs them.
func (d *Dir) makeFolder(folder string) error {
	d.anchored.Delete(folder)
	err := d.fs.Mkdir(folder)
	if parent := filepath.Dir(folder); errors.Is(err, fs.ErrNotExist) && parent != folder {
		if err = d.makeFolder(parent); err == nil {
			err = d.fs.Mkdir(folder)
		}
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil
	case err == nil && len(folder) < len(d.root):
		return d.syncParent(folder)
	}
	return err
}

// syncFolders makes the entries of the given folders of the store durable, and
// the way to them. That a folder exists proves nothing: a draft may have made
// it, or a process that died before its fsync.
func (d *Dir) syncFolders(folders ...string) error {
	synced := map[string]bool{}
	once := func(folder string) error {
		if synced[folder] {
			return nil
		}
		synced[folder] = true
		return d.fs.SyncDir(filepath.Join(d.root, folder))
	}
	for _, folder := range folders {
		if err := once(folder); err != nil {
			return err
		}
		if err := d.anchor(folder, once); err != nil {
			return err
		}
	}
	return nil
}

// anchor makes a folder's own name durable, and those of its parents. The top
// folders are few and stay, so each costs a process one fsync in its life.
func (d *Dir) anchor(folder string, sync func(folder string) error) error {
	full := filepath.Join(d.root, folder)
	if _, ok := d.anchored.Load(full); ok {
		return nil
	}
	var err error
	if folder == "." {
		err = d.syncParent(d.root)
	} else if err = sync(path.Dir(folder)); err == nil {
		err = d.anchor(path.Dir(folder), sync)
	}
	if err == nil && !strings.Contains(folder, "/") {
		d.anchored.Store(full, true)
	}
	return err
}

// syncParent syncs a folder outside the store, unless we may not even read it.
func (d *Dir) syncParent(folder string) error {
	if err := d.fs.SyncDir(filepath.Join(folder, "..")); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}
