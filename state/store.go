// Package state stores what happened: versioned JSON records that are replaced
// atomically, and leases that end with their holder. It does not know what any
// record means.
//
// A key is a slash-separated path with no extension, such as "jobs/backup", and
// no part of it may be empty or start with a dot. A write leaves the old record
// or the new one. A record that cannot be read is never taken as empty, and
// never overwritten before a copy is kept; one from a newer walle is left alone.
//
// Its structs, and those of the packages below it, may gain fields in any
// release, so name the fields in a literal.
package state

import (
	"os"
	"path/filepath"

	"github.com/walle/walle/state/internal/etcd"
	"github.com/walle/walle/state/internal/files"
	"github.com/walle/walle/state/internal/vfs"
)

// A Store is safe for use by many goroutines and many processes at once.
type Store struct {
	files   *files.Dir
	cluster *etcd.Cluster // nil without etcd
	shares  func(name string) bool
	preload *preload
}

// Open returns the store in dir. Folders are made by the first write that needs
// them: neither Open nor any read creates anything.
func Open(dir string) *Store { return &Store{files: files.Open(dir, vfs.For(dir))} }

// Dir returns the store's folder.
func (s *Store) Dir() string { return s.files.Root() }

// A Revision is an opaque value that changes when its subject does. Zero means
// unknown, and must not be taken to equal anything, even zero. A file's revision
// is unknown for 2 s after each change, as its timestamps may be that coarse.
type Revision uint64

// An Entry is a record, or a folder of records.
type Entry struct {
	_ [0]func() // not comparable, so that it can gain any field

	Name     string // the last part of its key
	Revision Revision
	Folder   bool // it is a folder, and not a record
}

// List returns what is directly in a folder, sorted by name. The top folder is
// "", and a missing folder is empty.
func (s *Store) List(folder string) ([]Entry, error) {
	found, err := s.list(folder)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(found))
	for i, e := range found {
		entries[i] = Entry{Name: e.Name, Revision: Revision(e.Stamp), Folder: e.Folder}
	}
	return entries, nil
}

// Revision returns a revision that moves when any record directly in the folder
// is written, added or deleted. Its cost does not depend on their number.
// In etcd only a top folder has one.
func (s *Store) Revision(folder string) (Revision, error) {
	stamp, err := s.backend(folder).FolderStamp(folder)
	return Revision(stamp), err
}

// Missing returns those of the keys that have no record, without reading the others.
func (s *Store) Missing(keys ...string) ([]string, error) {
	for _, key := range keys {
		if err := files.CheckKey(key); err != nil {
			return nil, err
		}
	}
	shared, own := s.split(keys)
	missing, err := s.files.Missing(own)
	if err != nil || len(shared) == 0 {
		return missing, err
	}
	more, err := s.cluster.Missing(shared)
	return append(missing, more...), err
}

// RemoveFolder deletes a folder with all that it holds, records or not. It takes no
// lock and does not wait for the disk, so it is for what nothing writes any more.
func (s *Store) RemoveFolder(folder string) error {
	err := files.CheckKey(folder)
	if err == nil && s.shared(folder) {
		err = s.cluster.RemoveFolder(folder)
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(s.Dir(), folder))
}

// Stamp returns the revision of any file or folder, in a store or not. It follows
// symbolic links. Being missing is a revision too; being out of reach is unknown.
func Stamp(path string) Revision {
	stamp, _ := files.Stamp(path)
	return Revision(stamp)
}

// Quarantined returns the paths of the copies of records that were set aside.
func (s *Store) Quarantined() ([]string, error) { return s.files.Quarantined() }
