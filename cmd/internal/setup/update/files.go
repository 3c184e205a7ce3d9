package update

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// The files that an update keeps beside the binary, where a rename is atomic.
const (
	stagedFile   = "new"      // the incoming binary, until the swap
	outgoingFile = "old"      // the one that it replaces, until it has passed in its place
	previousFile = "previous" // and from then on
	lockFile     = "lock"
)

func beside(binary, kind string) string {
	return filepath.Join(filepath.Dir(binary), "."+filepath.Base(binary)+"."+kind)
}

// create never writes over a file, which may be another name of one that is running.
func create(path string, from io.Reader, mode fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, from)
	return errors.Join(err, f.Chmod(mode), f.Sync(), f.Close())
}

// duplicate makes a hard link, which needs no room, or a copy where it cannot.
func duplicate(from, to string) error {
	if os.Link(from, to) != nil {
		if err := copyFile(from, to); err != nil {
			return err
		}
	}
	return flush(filepath.Dir(to))
}

func copyFile(from, to string) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return create(to, f, info.Mode().Perm())
}

// resemble gives a file the permissions of another, and its owner if it may.
func resemble(path string, model fs.FileInfo) error {
	if stat, ok := model.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(path, int(stat.Uid), int(stat.Gid)) // only root can give a file away
	}
	return errors.Join(os.Chmod(path, model.Mode().Perm()), flush(path))
}

func rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return flush(filepath.Dir(to))
}

func flush(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

func digestOf(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
