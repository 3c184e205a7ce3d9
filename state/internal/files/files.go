// Package files keeps the store's records and leases in a folder. It owns the
// layout, the locks and the order of writes. It treats a record as opaque bytes,
// and changes nothing durable except through package vfs.
//
//	KEY.json            a record
//	.STEM.tmp           beside it, a locked write in progress
//	.NAME.draft         beside it, a draft in progress
//	locks/STEM.lock     held while a record is changed; never deleted
//	leases/NAME.lock    held for as long as a lease; never deleted
//	leases/NAME.spare   room reserved by the lease's holder
//	leases/…/.spare     room that no holder has now
//	quarantine/         the bytes of records that could not be read
package files

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/walle/walle/state/internal/vfs"
)

const (
	recordExt = ".json"

	locksFolder      = "locks"
	leasesFolder     = "leases"
	quarantineFolder = "quarantine"
)

// A Dir is a store's folder, which need not exist yet.
type Dir struct {
	root     string
	fs       vfs.FS
	patience time.Duration // how long to wait for a lock
	anchored sync.Map      // paths of top folders whose own names are known to be durable
}

// Open returns the store in the folder root. It does no I/O.
func Open(root string, fsys vfs.FS) *Dir {
	return &Dir{root: filepath.Clean(root), fs: fsys, patience: 10 * time.Second}
}

// Root returns the store's folder.
func (d *Dir) Root() string { return d.root }

// Path returns the file that holds a record.
func (d *Dir) Path(key string) string { return filepath.Join(d.root, key+recordExt) }

// Read returns a record's bytes.
func (d *Dir) Read(key string) ([]byte, error) {
	if err := CheckKey(key); err != nil {
		return nil, err
	}
	return os.ReadFile(d.Path(key))
}

// CheckName refuses a path that could leave the store or name a temp file.
func CheckName(name string) error {
	if !fs.ValidPath(name) || name[0] == '.' || strings.Contains(name, "/.") || strings.ContainsRune(name, 0) {
		return fmt.Errorf("%q is not a valid name in the store; use a relative path with no part that is empty or starts with a dot", name)
	}
	return nil
}

// CheckKey also refuses the folders that the store keeps for itself.
func CheckKey(key string) error {
	switch top, _, _ := strings.Cut(key, "/"); top {
	case locksFolder, leasesFolder, quarantineFolder:
		return fmt.Errorf("%q is not a valid name in the store, which keeps %s/ for itself; use another folder", key, top)
	}
	return CheckName(key)
}
