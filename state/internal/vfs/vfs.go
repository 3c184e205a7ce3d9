// Package vfs is the one door through which the store changes the disk, so that
// a test can watch or fail each step. It knows nothing of records, and reads and
// locks do not pass through it.
//
// # Fault injection
//
// The built binary can fail its own steps, for its self-test. That is active
// only while the environment variable WALLE_FAULTS is set and the store's folder
// holds a faults.json whose token equals it, so it cannot reach a user's store:
//
//	{"token": "…", "at": 7, "mode": "kill"}
//
// The file is read at each step, so a driver may replace it (by rename) while
// processes run. Each step appends a line, "op relative-path", to faults.log in
// the store's folder, under a flock. The line's number, from 1, is the step's
// number across all processes; emptying the log starts the count again. Lock and
// lease files, and their folders, are not steps. The modes are:
//
//	count  only log
//	kill   SIGKILL this process just before step number "at"
//	fail   make that one step return EIO
//	full   from that step on, return ENOSPC from each that needs new space:
//	       create, mkdir, fallocate, and a write beyond what was preallocated
package vfs

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// FS makes changes to files and folders, which are private to the user.
type FS interface {
	Create(path string) (File, error) // empties a file that exists
	Open(path string) (File, error)   // for writing; changes nothing
	Rename(from, to string) error
	Link(from, to string) error
	Remove(path string) error
	Mkdir(path string) error
	SyncDir(path string) error
}

// A File is open for writing.
type File interface {
	Write(data []byte) error // at the start of the file
	Truncate(size int64) error
	Allocate(size int64) error
	Sync() error
	Close() error
}

// OS is the real file system.
type OS struct{}

// Create implements FS.
func (OS) Create(path string) (File, error) { return open(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC) }

// Open implements FS.
func (OS) Open(path string) (File, error) { return open(path, os.O_WRONLY) }

// Rename implements FS, without the extra lstat of os.Rename.
func (OS) Rename(from, to string) error {
	return call("rename", to, func() error { return unix.Rename(from, to) })
}

// Link implements FS.
func (OS) Link(from, to string) error { return os.Link(from, to) }

// Remove implements FS. It never removes a folder.
func (OS) Remove(path string) error {
	return call("remove", path, func() error { return unix.Unlink(path) })
}

// Mkdir implements FS.
func (OS) Mkdir(path string) error { return os.Mkdir(path, 0o700) }

// SyncDir implements FS.
func (OS) SyncDir(path string) error {
	dir, err := open(path, os.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer dir.Close()
	err = dir.Sync()
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil // some network and FUSE file systems have no such operation
	}
	return err
}

// osFile keeps the Sync of os.File, which on macOS is F_FULLFSYNC.
type osFile struct{ *os.File }

func open(path string, flag int) (File, error) {
	// O_NONBLOCK means nothing to a plain file, and saves package os four fcntls.
	f, err := os.OpenFile(path, flag|unix.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, err
	}
	return osFile{f}, nil
}

func (f osFile) Write(data []byte) error {
	_, err := f.WriteAt(data, 0)
	return err
}

func (f osFile) Allocate(size int64) error {
	err := call("fallocate", f.Name(), func() error { return fallocate(f.File, size) })
	if errors.Is(err, errors.ErrUnsupported) {
		return f.Write(make([]byte, size))
	}
	return err
}

// call retries an interrupted system call, and names the path in its error.
func call(op, path string, syscall func() error) error {
	for {
		switch err := syscall(); {
		case err == nil:
			return nil
		case !errors.Is(err, unix.EINTR):
			return &fs.PathError{Op: op, Path: path, Err: err}
		}
	}
}
