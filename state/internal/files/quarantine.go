package files

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/walle/walle/state/internal/vfs"
)

// Quarantine durably keeps a record, whose bytes are data, and returns the path
// of the copy. The caller must be the only one that can write the record. It is
// not own if it was read from elsewhere than this folder.
func (d *Dir) Quarantine(key string, data []byte, own bool) (string, error) {
	kept, err := d.keep(key, data, own)
	if err == nil {
		err = d.syncFolders(quarantineFolder)
	}
	if err != nil {
		return "", d.unwritten(key, fmt.Errorf("keeping a copy: %w", err))
	}
	return kept, nil
}

func (d *Dir) keep(key string, data []byte, own bool) (string, error) {
	var changed int64
	info, err := os.Lstat(d.Path(key))
	if own {
		if err != nil {
			return "", err
		}
		changed = info.ModTime().UnixNano()
	}
	// The same damage gets the same name, so a retry finds its earlier copy,
	// while the time tells it from the same damage done again.
	id := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d\x00%s", key, changed, data))
	name := fmt.Sprintf("%.60s.%x%s", strings.ReplaceAll(key, "/", "."), id[:6], recordExt)
	kept := filepath.Join(d.root, quarantineFolder, name)

	// A link needs no space, but not every file or file system allows one.
	if own && info.Mode().IsRegular() {
		err := d.inFolder(kept, func() error { return d.fs.Link(d.Path(key), kept) })
		if (err == nil || errors.Is(err, fs.ErrExist)) && d.syncFile(kept) == nil {
			return kept, nil
		}
	}
	temp := filepath.Join(d.root, quarantineFolder, "."+name+".tmp")
	return kept, d.install(temp, kept, func(f vfs.File) error { return writeSynced(f, data) })
}

// Quarantined returns the paths of the copies, sorted.
func (d *Dir) Quarantined() ([]string, error) {
	folder := filepath.Join(d.root, quarantineFolder)
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths, nil
}
