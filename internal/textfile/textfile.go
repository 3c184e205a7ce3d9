// Package textfile reads a small text file, however an editor saved it. It
// must never block on a special file or read without a bound.
package textfile

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
)

// MaxBytes is the most that is read.
const MaxBytes = 1 << 20

// The reasons to refuse a file that could be opened.
var (
	ErrTooLarge   = errors.New("it is larger than 1 MiB")
	ErrNotRegular = errors.New("it is not a regular file")
)

// Read returns a file's text with Unix line ends and no byte order mark.
// UTF-16 becomes UTF-8; any other bytes are left for the caller to judge.
func Read(path string) (string, error) {
	data, err := Bytes(path)
	if err != nil {
		return "", err
	}
	return decode(data)
}

// From is Read for a stream.
func From(r io.Reader) (string, error) {
	data, err := bounded(r)
	if err != nil {
		return "", err
	}
	return decode(data)
}

// Bytes returns a file as it was saved, within the same bounds as Read.
func Bytes(path string) ([]byte, error) {
	// Opening a FIFO would otherwise wait for a writer.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, Cause(err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, Cause(err)
	}
	if !info.Mode().IsRegular() {
		return nil, ErrNotRegular
	}
	return bounded(f)
}

func bounded(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if len(data) > MaxBytes {
		return nil, ErrTooLarge
	}
	return data, Cause(err)
}

// Cause strips the operation and path from an error, for callers that name the file themselves.
func Cause(err error) error {
	if path, ok := errors.AsType[*os.PathError](err); ok {
		return path.Err
	}
	return err
}

func decode(data []byte) (string, error) {
	if order, ok := utf16Order(data); ok {
		var err error
		if data, err = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(data); err != nil {
			return "", err
		}
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\r", "\n")
	// Files joined by cat keep their marks.
	return strings.ReplaceAll(text, "\n\ufeff", "\n"), nil
}

// utf16Order recognises UTF-16 by its mark, or by a first character in ASCII.
func utf16Order(data []byte) (order unicode.Endianness, ok bool) {
	switch {
	case len(data) < 2:
		return order, false
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), data[0] != 0 && data[1] == 0:
		return unicode.LittleEndian, true
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), data[0] == 0 && data[1] != 0:
		return unicode.BigEndian, true
	}
	return order, false
}
