package vfs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// For returns the file system for the store in dir: the real one, open to
// injected faults if WALLE_FAULTS is set. It does no I/O.
func For(dir string) FS {
	token := os.Getenv("WALLE_FAULTS")
	if token == "" {
		return OS{}
	}
	return Intercepted(faults{dir, token}.before)
}

type faults struct{ dir, token string }

type plan struct {
	Token string `json:"token"`
	At    int    `json:"at"`
	Mode  string `json:"mode"`
}

func (f faults) before(step Step) error {
	p, ok := f.plan()
	if !ok {
		return nil
	}
	n, err := f.log(step)
	switch {
	case err != nil:
		return fmt.Errorf("fault injection: %w", err)
	case p.Mode == "kill" && n == p.At:
		// Should the signal be slow to land, the error still stops the step.
		return errors.Join(unix.EINTR, unix.Kill(os.Getpid(), unix.SIGKILL))
	case p.Mode == "fail" && n == p.At:
		return unix.EIO
	case p.Mode == "full" && n >= p.At && step.NeedsSpace:
		return unix.ENOSPC
	}
	return nil
}

func (f faults) plan() (p plan, ok bool) {
	data, err := os.ReadFile(filepath.Join(f.dir, "faults.json"))
	ok = err == nil && json.Unmarshal(data, &p) == nil && p.Token == f.token
	return p, ok
}

// log appends the step to faults.log, and returns its number.
func (f faults) log(step Step) (int, error) {
	path, err := filepath.Rel(f.dir, step.Path)
	if err != nil {
		return 0, err
	}
	log, err := os.OpenFile(filepath.Join(f.dir, "faults.log"), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 0, err
	}
	defer log.Close()
	if err := call("flock", log.Name(), func() error { return unix.Flock(int(log.Fd()), unix.LOCK_EX) }); err != nil {
		return 0, err
	}
	earlier, err := io.ReadAll(log)
	if err != nil {
		return 0, err
	}
	_, err = fmt.Fprintln(log, step.Op, path)
	return bytes.Count(earlier, []byte("\n")) + 1, err
}
