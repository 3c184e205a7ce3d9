// Package bundle holds the exact bytes of a pack in memory, so that what is digested,
// what is reviewed and what is written are one reading. It admits only plain files,
// within limits, and must not judge what they say.
package bundle

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A pack is read before each run and watched by each tick, so it stays small.
const (
	MaxFiles = 200
	MaxBytes = 8 << 20
	maxPath  = 200
	maxDepth = 8
)

// A File is one file of a Bundle. Of its mode only what git keeps is kept.
type File struct {
	Path       string // relative, with slashes
	Executable bool
	Data       []byte
}

// Mode returns the permissions that the file is written with.
func (f File) Mode() fs.FileMode {
	if f.Executable {
		return 0o755
	}
	return 0o644
}

// A Bundle is a list of files, sorted by path.
type Bundle []File

// Admit says why a file of that path and size cannot join the Bundle, if it cannot.
func (b Bundle) Admit(path string, size int64) error {
	for _, f := range b {
		if strings.EqualFold(f.Path, path) {
			return fmt.Errorf("%q and %q are one file where case is ignored\n  hint: rename one of them", f.Path, path)
		}
		size += int64(len(f.Data))
	}
	switch {
	case len(b) >= MaxFiles:
		return fmt.Errorf("the pack has more than %d files\n  hint: give its recipes and scripts a folder or a repository of their own", MaxFiles)
	case size > MaxBytes:
		return fmt.Errorf("the pack passes %d MiB at %q\n  hint: leave large files out of it", MaxBytes>>20, path)
	}
	return checkPath(path)
}

func checkPath(path string) error {
	parts := strings.Split(path, "/")
	switch {
	case !utf8.ValidString(path) || strings.ContainsFunc(path, func(r rune) bool { return !unicode.IsPrint(r) || r == '\\' }):
		return fmt.Errorf("%q has a backslash or an unprintable character in its name\n  hint: rename it", path)
	case !fs.ValidPath(path) || path == ".":
		return fmt.Errorf("%q is outside the pack\n  hint: remove it", path)
	case slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, ".git") }):
		return fmt.Errorf("%q belongs to a repository inside the pack\n  hint: a pack cannot have submodules; copy their files in", path)
	case len(path) > maxPath || len(parts) > maxDepth:
		return fmt.Errorf("%.200q is longer than %d bytes or deeper than %d levels\n  hint: move it up", path, maxPath, maxDepth)
	}
	return nil
}

// With returns the Bundle with a file, in place of any other of its path.
func (b Bundle) With(f File) Bundle {
	b = append(b.Without(f.Path), f)
	slices.SortFunc(b, func(x, y File) int { return strings.Compare(x.Path, y.Path) })
	return b
}

// Without returns the Bundle less some files.
func (b Bundle) Without(paths ...string) Bundle {
	return slices.DeleteFunc(slices.Clone(b), func(f File) bool { return slices.Contains(paths, f.Path) })
}

// Find returns the file at a path.
func (b Bundle) Find(path string) (File, bool) {
	if i := slices.IndexFunc(b, func(f File) bool { return f.Path == path }); i >= 0 {
		return b[i], true
	}
	return File{}, false
}

// Manifest lists every file's content, mode and path. It is what gets digested and
// signed, so its form can never change.
func (b Bundle) Manifest() []byte {
	text := []byte("walle pack 1\n")
	for _, f := range b {
		text = fmt.Appendf(text, "%x %o %s\n", sha256.Sum256(f.Data), f.Mode(), f.Path)
	}
	return text
}

// Digest returns the SHA-256 of the Manifest, in hex.
func (b Bundle) Digest() string { return fmt.Sprintf("%x", sha256.Sum256(b.Manifest())) }

// Write puts the files under dir, where none of them may exist yet.
func (b Bundle) Write(dir string) error {
	for _, f := range b {
		path := filepath.Join(dir, f.Path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.Mode())
		if err != nil {
			return err
		}
		_, err = out.Write(f.Data)
		if err = errors.Join(err, out.Close()); err != nil {
			return err
		}
	}
	return nil
}
