package output

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

const (
	followEvery = 100 * time.Millisecond
	cutNote     = "\n[walle: the log has passed 10 MiB; its end will follow when the run finishes]\n"
)

// Follow copies the log at path to w as it grows, until done reports true and
// the end is reached. The log need not exist yet, or ever. done must not report
// true before the log is closed or its writer is dead.
//
// The tail of a log past its cap is being rewritten, so it is shown only at the end.
func Follow(ctx context.Context, path string, w io.Writer, done func() bool) error {
	f := follower{path: path, to: w, buf: make([]byte, 64<<10)}
	for {
		finished := done() // asked first, so that no last write is missed
		if err := f.catchUp(finished); err != nil || finished {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(followEvery):
		}
	}
}

type follower struct {
	path  string
	to    io.Writer
	buf   []byte
	shown int64 // bytes of the output, from its start
	noted bool
}

func (f *follower) catchUp(finished bool) error {
	file, err := os.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	if err := f.copyUncut(file); err != nil {
		return err
	}
	c, found := readCut(file)
	switch {
	case !found || f.shown < headSize:
	case finished:
		return f.copyTail(file, c)
	case !f.noted:
		f.noted = true
		_, err = io.WriteString(f.to, cutNote)
	}
	return err
}

func (f *follower) copyUncut(file *os.File) error {
	for {
		n, err := file.ReadAt(f.buf, f.shown)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if _, found := readCut(file); found {
			n = min(n, int(max(headSize-f.shown, 0)))
		}
		if n == 0 {
			return nil
		}
		if _, err := f.to.Write(f.buf[:n]); err != nil {
			return err
		}
		f.shown += int64(n)
	}
}

// copyTail allows for what was shown past the head, before the log was cut.
func (f *follower) copyTail(file *os.File, c cut) error {
	missed := headSize + c.bytes - f.shown
	if _, err := f.to.Write(cut{max(missed, 0)}.marker()); err != nil {
		return err
	}
	_, err := io.Copy(f.to, io.NewSectionReader(file, c.tailAt()+max(-missed, 0), maxSize))
	return err
}
