// Package recipefile is the one writer of recipes: it creates them, and changes
// values in them while every other byte stays as its author left it. It must not
// know what a key means, nor overwrite what its caller has not seen.
package recipefile

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"unicode/utf8"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/internal/textfile"
)

// ErrConflict refuses to save over someone else's change.
var ErrConflict = errors.New("has changed since it was opened")

// A File is a recipe file as it was opened, and the edits made to it since.
type File struct {
	Path   string
	Digest string // of what was on disk; empty for a file that is New

	target string // Path, with links followed
	text   text
}

// Open reads a recipe file, which must be inside dir even when links are followed.
func Open(dir, path string) (*File, error) {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	if !disk.Inside(dir, target) {
		return nil, fmt.Errorf("%s leads to %s, outside the recipe folder\n  hint: edit it there by hand", path, target)
	}
	data, err := read(target)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, fmt.Errorf("%s is not UTF-8 text\n  hint: save it as UTF-8, or edit it by hand", path)
	}
	return &File{Path: path, Digest: digest(data), target: target, text: newText(string(data))}, nil
}

// New returns a file that does not exist yet, and that Save will create.
func New(path, content string) *File {
	return &File{Path: path, target: path, text: newText(content)}
}

// Create writes a new recipe under a comment, which may be empty. If anything is at
// path already, the error is fs.ErrExist.
func Create(path, comment string, recipe Map) error {
	content, err := Format(comment, recipe)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return New(path, content).Save()
}

// Text returns the content as the loader reads it: with Unix line ends and no byte order mark.
func (f *File) Text() string { return f.text.plain }

// Save replaces the file in one step, keeping its mode. The error is ErrConflict if
// the file is no longer as it was opened, and fs.ErrExist if a New one's name is taken.
func (f *File) Save() error {
	data := []byte(f.text.raw)
	if len(data) > textfile.MaxBytes {
		return fmt.Errorf("%s would be larger than 1 MiB\n  hint: move long scripts to files of their own", f.Path)
	}
	dir, err := os.Open(filepath.Dir(f.target))
	if err != nil {
		return err
	}
	defer dir.Close()
	// The lock orders walle's own saves. Where there are no locks, the digest is still checked.
	_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX)
	if f.Digest == "" {
		err = f.create(data)
	} else {
		err = f.replace(data)
	}
	if err != nil {
		return err
	}
	f.Digest = digest(data)
	return dir.Sync()
}

// create takes the name with an empty file, which is no recipe, so that a tick never
// sees half of one.
func (f *File) create(data []byte) error {
	empty, err := os.OpenFile(f.target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	empty.Close()
	claimed := File{Path: f.Path, Digest: digest(nil), target: f.target}
	if err = claimed.replace(data); err != nil && !errors.Is(err, ErrConflict) {
		os.Remove(f.target)
	}
	return err
}

func (f *File) replace(data []byte) error {
	info, err := os.Stat(f.target)
	switch {
	case err != nil || digest(data) == f.Digest:
		return f.unchanged()
	case info.Mode().Perm()&0o200 == 0:
		return fmt.Errorf("%s is read-only\n  hint: make it writable, with chmod u+w", f.Path)
	}
	temp, err := disk.Stage(f.target, data, func(temp *os.File) error {
		if owner, ok := info.Sys().(*syscall.Stat_t); ok {
			_ = temp.Chown(int(owner.Uid), int(owner.Gid)) // only root may give a file away
		}
		return temp.Chmod(info.Mode().Perm())
	})
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", f.Path, err)
	}
	defer os.Remove(temp)
	// An editor takes no lock, so this look comes as late as it can.
	if err := f.unchanged(); err != nil {
		return err
	}
	return os.Rename(temp, f.target)
}

func (f *File) unchanged() error {
	data, err := read(f.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err != nil || digest(data) != f.Digest {
		return fmt.Errorf("%s %w", f.Path, ErrConflict)
	}
	return nil
}

func read(path string) ([]byte, error) {
	data, err := textfile.Bytes(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return data, nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
