package bundle

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
)

// maxEntries bounds a walk through folders that hold no files.
const maxEntries = MaxFiles * maxDepth

// Read returns all that an installed pack holds. Nothing is left out, or it
// would be a place to hide a change.
func Read(dir string) (Bundle, error) {
	if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
		return nil, NotPlain(dir, info.Mode())
	}
	return read(dir, false)
}

// ReadSource returns the pack that a publisher's folder holds, without its Clutter.
func ReadSource(dir string) (Bundle, error) { return read(dir, true) }

// Clutter reports whether a path of a publisher's is no part of the pack. Git's
// files would otherwise hide the pack from its user's diffs, or rewrite its bytes.
func Clutter(name string) bool {
	switch strings.ToLower(path.Base(name)) {
	case ".gitignore", ".gitattributes", ".ds_store":
		return true
	}
	return name == ".git"
}

// NotPlain is the refusal of anything but a file or a folder.
func NotPlain(name string, mode fs.FileMode) error {
	what := "not a plain file"
	if mode&fs.ModeSymlink != 0 {
		what = "a symbolic link"
	}
	return fmt.Errorf("%q is %s, and could lead outside the pack\n  hint: a pack holds only plain files", name, what)
}

func read(dir string, source bool) (b Bundle, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	seen := 0
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch seen++; {
		case err != nil || name == ".":
			return err
		case seen > maxEntries:
			return fmt.Errorf("the pack has more than %d files and folders\n  hint: remove the empty ones", maxEntries)
		case source && Clutter(name) && entry.IsDir():
			return fs.SkipDir
		case source && Clutter(name):
			return nil
		case entry.IsDir():
			return checkPath(name)
		case !entry.Type().IsRegular():
			return NotPlain(name, entry.Type())
		}
		f, err := b.readFile(root, name, source)
		b = b.With(f)
		return err
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (b Bundle) readFile(root *os.Root, name string, source bool) (File, error) {
	in, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a FIFO
	if err != nil {
		return File{}, err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return File{}, err
	}
	if !info.Mode().IsRegular() {
		return File{}, NotPlain(name, info.Mode())
	}
	// Not of an installed pack, whose files a backup may link to.
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && source && stat.Nlink > 1 {
		return File{}, fmt.Errorf("%q is a hard link, and could be a file outside the pack\n  hint: replace it with a copy", name)
	}
	data, err := io.ReadAll(io.LimitReader(in, MaxBytes+1))
	if err != nil {
		return File{}, err
	}
	return File{name, info.Mode()&0o100 != 0, data}, b.Admit(name, int64(len(data)))
}
