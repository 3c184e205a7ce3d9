package lab

import (
	"errors"
	"io"
	"os"
	"syscall"

	"github.com/walle/walle/cmd/internal/engine/proc"
)

// Program writes a new file that can be run.
func (l *Lab) Program(name string, from io.Reader) {
	if l.Delete(name); l.err != nil {
		return
	}
	// A child that another lab forked now would hold the file open, and so keep it from running.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	f, err := os.OpenFile(l.Path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if l.Check(err); err == nil {
		_, err = io.Copy(f, from)
		l.Check(errors.Join(err, f.Close()))
	}
}

// CopyWalle makes a copy of walle that shares nothing with it, and so may be
// replaced. intact reports whether the name still leads to that copy.
func (l *Lab) CopyWalle(name string) (intact func() bool) {
	path, err := proc.Executable()
	l.Check(err)
	self, err := os.Open(path)
	if l.Check(err); err == nil {
		defer self.Close()
		l.Program(name, self)
	}
	made, err := os.Stat(l.Path(name))
	l.Check(err)
	return func() bool {
		now, err := os.Stat(l.Path(name))
		return err == nil && os.SameFile(made, now)
	}
}
