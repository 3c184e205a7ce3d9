package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	unknownStamp = 0
	missingStamp = 1

	// settle covers the coarsest file timestamps. A file that changed more
	// recently could change again and keep the same ones.
	settle = 2 * time.Second
)

// An Entry is a record or a folder.
type Entry struct {
	Name   string
	Stamp  uint64
	Folder bool
}

// List returns what is directly in a folder, sorted by name.
func (d *Dir) List(folder string) ([]Entry, error) {
	path, err := d.folderPath(folder)
	if err != nil {
		return nil, err
	}
	dir, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	if err != nil {
		return nil, err
	}
	entries, fd, now := make([]Entry, 0, len(names)), int(dir.Fd()), time.Now()
	for _, name := range names {
		if entry, ok := statEntry(fd, name, now); ok && (folder != "" || CheckKey(entry.Name) == nil) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// statEntry lists a record even if it cannot stat it, so that one bad file
// neither hides the others nor passes for deleted.
func statEntry(dir int, file string, now time.Time) (Entry, bool) {
	if file[0] == '.' {
		return Entry{}, false
	}
	name, record := strings.CutSuffix(file, recordExt)
	var st unix.Stat_t
	if err := unix.Fstatat(dir, file, &st, 0); err != nil {
		return Entry{Name: name, Stamp: unknownStamp}, record && !errors.Is(err, unix.ENOENT)
	}
	folder := !record && st.Mode&unix.S_IFMT == unix.S_IFDIR
	return Entry{name, stamp(&st, now), folder}, record || folder
}

// FolderStamp returns the Stamp of a folder in the store. Every write is a
// rename or a removal, so it moves with each record directly inside.
func (d *Dir) FolderStamp(folder string) (uint64, error) {
	path, err := d.folderPath(folder)
	if err != nil {
		return unknownStamp, err
	}
	return Stamp(path)
}

func (d *Dir) folderPath(folder string) (string, error) {
	if folder == "" {
		return d.root, nil
	}
	return filepath.Join(d.root, folder), CheckKey(folder)
}

// Stamp returns a number that moves when the file or folder at path changes, or
// 0 if it cannot promise that.
func Stamp(path string) (uint64, error) {
	now := time.Now() // first, so that a pause after the stat cannot age the file
	var st unix.Stat_t
	switch err := unix.Stat(path, &st); {
	case err == nil:
		return stamp(&st, now), nil
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR):
		return missingStamp, nil
	default:
		return unknownStamp, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
}

func stamp(st *unix.Stat_t, now time.Time) uint64 {
	if now.Sub(time.Unix(st.Ctim.Unix())) < settle {
		return unknownStamp
	}
	// Stamps are compared across processes, which rules out hash/maphash.
	var hash uint64
	for _, word := range [...]uint64{st.Ino, uint64(st.Size), uint64(st.Mode), uint64(st.Mtim.Nano()), uint64(st.Ctim.Nano())} {
		hash = (hash ^ word) * 0x9e3779b97f4a7c15
		hash ^= hash >> 32
	}
	return max(hash, missingStamp+1)
}

// Missing returns those of the keys that have no record.
func (d *Dir) Missing(keys []string) (missing []string, err error) {
	for _, key := range keys {
		if unix.Access(d.Path(key), unix.F_OK) != nil {
			missing = append(missing, key)
		}
	}
	return missing, nil
}
