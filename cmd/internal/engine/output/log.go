// Package output keeps what a command prints, in bounded space: a log on disk,
// and a few last lines for a person. It must never block or fail the command,
// and it decides nothing from what it sees.
package output

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// A log that outgrew maxSize is its first headSize bytes, a marker line, and its
// last tailSize bytes. The head never changes, so it can be read at any time.
const (
	maxSize    = 10 << 20
	headSize   = 8 << 20
	markerRoom = 64
	tailSize   = maxSize - headSize - markerRoom

	markerFormat = "\n[walle: %d bytes cut here]\n"
	refreshEvery = time.Second
)

// A Log is a file of at most 10 MiB that keeps the head and the tail of what is
// written to it. It is safe for concurrent use.
type Log struct {
	path string

	mu      sync.Mutex
	file    *os.File    // nil until the first byte
	size    int64       // of the output, the part that was cut included
	tail    ring        // the last of what followed the head
	refresh *time.Timer // set while the tail on disk is behind
	closed  bool
	err     error // the first failure
}

// NewLog returns a log at path. The first byte creates the file and its folder,
// or carries on with a log that is already there.
func NewLog(path string) *Log { return &Log{path: path} }

// Write never fails, so that a full disk does not stop the command. Close tells.
func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(p) > 0 && !l.closed {
		l.note(l.write(p))
	}
	return len(p), nil
}

// Close writes the final tail, and returns the first failure since NewLog.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil && !l.closed {
		l.saveTail()
		l.note(l.file.Close())
	}
	l.closed, l.tail = true, ring{}
	return l.err
}

func (l *Log) note(err error) {
	if err != nil && l.err == nil {
		l.err = fmt.Errorf("the log is incomplete: %w", err)
	}
}

func (l *Log) write(p []byte) error {
	if l.file == nil {
		if err := l.open(); err != nil {
			return err
		}
	}
	if room := maxSize - l.size; room > 0 {
		// Write, unlike WriteAt, counts the part of a failed write that went through.
		n, err := l.file.Write(p[:min(room, int64(len(p)))])
		l.count(p[:n])
		if p = p[n:]; err != nil || len(p) == 0 {
			return err
		}
	}
	l.count(p)
	if l.refresh == nil {
		l.refresh = time.AfterFunc(refreshEvery, func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.saveTail()
		})
	}
	return nil
}

func (l *Log) count(p []byte) {
	inHead := min(max(headSize-l.size, 0), int64(len(p)))
	l.tail.add(p[inHead:])
	l.size += int64(len(p))
}

func (l *Log) open() error {
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(l.path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	l.file = f
	if l.size, err = f.Seek(0, io.SeekEnd); err != nil || l.size <= headSize {
		return err
	}
	c, _ := readCut(f)
	tail, err := io.ReadAll(io.NewSectionReader(f, c.tailAt(), maxSize))
	l.tail.add(tail)
	l.size = headSize + c.bytes + int64(len(tail))
	return err
}

// saveTail writes the marker first: Follow trusts what it read if no marker is
// there afterwards. It writes in place, which needs no room on a full disk.
func (l *Log) saveTail() {
	if l.refresh == nil {
		return
	}
	l.refresh.Stop()
	l.refresh = nil
	older, newer := l.tail.parts()
	at := int64(headSize)
	for _, part := range [][]byte{cut{l.size - headSize - tailSize}.marker(), older, newer} {
		_, err := l.file.WriteAt(part, at)
		l.note(err)
		at += int64(len(part))
	}
	l.note(l.file.Truncate(at))
}

// A cut is the part of the output that a log dropped.
type cut struct{ bytes int64 }

func (c cut) marker() []byte {
	if c.bytes == 0 {
		return nil
	}
	return fmt.Appendf(nil, markerFormat, c.bytes)
}

// tailAt returns where in the file the output goes on after the head.
func (c cut) tailAt() int64 { return headSize + int64(len(c.marker())) }

func readCut(f *os.File) (c cut, found bool) {
	if _, err := fmt.Fscanf(io.NewSectionReader(f, headSize, markerRoom), markerFormat, &c.bytes); err != nil {
		return cut{}, false
	}
	return c, c.bytes > 0
}
