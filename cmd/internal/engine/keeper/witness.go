package keeper

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
)

// A witness is a locked file that a run's processes inherit. Unlike a lease it
// outlives the keeper, so it shows whether anything of a lost run is still there.
type witness struct{ file *os.File }

// takeWitness returns nil if something holds the witness.
func takeWitness(path string) (*witness, error) {
	open := func() (*os.File, error) { return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600) }
	f, err := open()
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		f, err = open()
	}
	if err != nil {
		return nil, err
	}
	if err = unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
		return &witness{f}, nil
	}
	f.Close()
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil, nil
	}
	return nil, fmt.Errorf("lock %s: %w", path, err)
}

// release closes the witness. Unlocking it first frees it for the next run even
// though kept children still have it open.
func (w *witness) release(unlock bool) {
	if unlock {
		_ = unix.Flock(int(w.file.Fd()), unix.LOCK_UN)
	}
	w.file.Close()
}

// A testimony is what a witness file holds: the process that a run last started.
// It need not be durable, since a power cut ends the process too.
type testimony struct {
	Marker string        `json:"marker"`
	Leader proc.Identity `json:"leader"`
	Run    int           `json:"run"`
	Keeper run.Process   `json:"keeper"`
}

func (w *witness) testify(t testimony) {
	text, _ := json.Marshal(t)
	_, _ = w.file.WriteAt(fmt.Appendf(nil, "%-383s\n", text), 0) // without it, the marker still finds the run
}

// testimonyAt is zero if the witness has none that can be read.
func testimonyAt(path string) (t testimony) {
	if text, err := os.ReadFile(path); err != nil || json.Unmarshal(text, &t) != nil {
		return testimony{}
	}
	return t
}

// leaderOf returns the process that the run with this marker last started, if known.
func leaderOf(path, marker string) proc.Identity {
	if t := testimonyAt(path); t.Marker == marker {
		return t.Leader
	}
	return proc.Identity{}
}
