package disk

import (
	"errors"
	"io"
	"os"
	"syscall"
)

// Opening a FIFO would otherwise wait for a writer, and a terminal would become walle's own.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOCTTY

// ErrNotRegular refuses a folder, FIFO or device.
var ErrNotRegular = errors.New("not a regular file")

// Open opens a regular file for reading. It checks what it has opened, so the name
// may change hands at any time.
func Open(path string) (*os.File, error) {
	f, err := os.OpenFile(path, readFlags, 0)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = &os.PathError{Op: "open", Path: path, Err: ErrNotRegular}
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// ReadUntrusted returns the first limit bytes of a file that a job could have written,
// or swapped for a FIFO or for a link to something that it may not read.
func ReadUntrusted(path string, limit int64) ([]byte, error) {
	f, err := os.OpenFile(path, readFlags|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.NewSectionReader(f, 0, limit)) // a FIFO cannot be read at an offset
}
