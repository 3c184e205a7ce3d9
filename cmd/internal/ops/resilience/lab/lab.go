// Package lab runs the real walle binary in a private folder, and watches what
// its jobs do. It must not read the user's settings, reach outside that folder,
// or signal a process that it did not start.
//
// The folder is the jobs' HOME, TMPDIR and place to work. They count their own
// effects there, a line each, so that no verdict rests on walle's records alone.
package lab

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/spec"
)

// settings has one channel, which is out of order while the switch Offline is on.
const settings = `
kind: Settings
timezone: UTC
retention: {runs: 5}
defaults: {timeout: 5m}
channels:
  pager:
    command: |
      read -r message
      test -e ~/offline && { printf '%s\n' "$message" >> ~/refused; exit 1; }
      printf '%s\n' "$message" >> ~/heard
`

// A Lab is one recipe folder, its store, and the processes that work on them.
//
// It keeps the first thing that goes wrong, as a bufio.Writer does. From then on
// it starts and changes nothing, so a scenario can be written as a plain story
// and its folder is left as the evidence. It is for one goroutine.
type Lab struct {
	ctx     context.Context
	dir     string
	recipes string
	set     *spec.Set     // loaded when first needed
	now     time.Duration // of the last command, since Epoch
	token   string        // lets faults into this store and no other
	marker  string        // in the environment of what it starts
	started []*Process    // not yet known to be gone
	gates   []*Gate
	err     error
}

// Epoch is when time starts in a lab: Monday 4 January 2027, 00:00 UTC.
func Epoch() time.Time { return time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC) }

// Open returns the lab in dir, which must be absolute, making it if need be.
func Open(ctx context.Context, dir string) *Lab {
	l := at(ctx, dir, filepath.Join(dir, "recipes"))
	l.Check(os.MkdirAll(l.recipes, 0o700))
	l.Check(os.MkdirAll(l.Path("state"), 0o700))
	l.Write("recipes/settings.yaml", settings)
	return l
}

func at(ctx context.Context, dir, recipes string) *Lab {
	return &Lab{ctx: ctx, dir: dir, recipes: recipes, token: rand.Text(), marker: proc.NewMarker()}
}

// Fork returns a lab in a new folder inside this one, with copies of its store
// and its plain files. The recipes are shared, since to a failing job a recipe
// that has moved looks like a fix. Any number of forks may be made at once.
func (l *Lab) Fork(name string) *Lab {
	fork := at(l.ctx, l.Path(name), l.recipes)
	fork.set, fork.now, fork.err = l.set, l.now, l.err
	fork.Check(os.CopyFS(fork.Path("state"), os.DirFS(l.Path("state"))))
	entries, err := os.ReadDir(l.dir)
	fork.Check(err)
	for _, e := range entries {
		if e.Type().IsRegular() {
			fork.Write(e.Name(), l.Read(e.Name()))
		}
	}
	return fork
}

// Err returns the first thing that went wrong.
func (l *Lab) Err() error { return l.err }

// Check fails the lab if err is not nil.
func (l *Lab) Check(err error) {
	if l.err == nil && err != nil {
		l.err = err
	}
}

// Expect fails the lab unless ok. The message says what went wrong.
func (l *Lab) Expect(ok bool, format string, args ...any) {
	if !ok {
		l.Check(fmt.Errorf(format, args...))
	}
}

// Close ends whatever still runs, and returns how many processes that was.
func (l *Lab) Close() (leftovers int) {
	defer l.closeGates()
	if l.quiet() {
		return 0
	}
	leftovers, _ = proc.EndLeftovers(l.marker, proc.Identity{})
	for _, marker := range l.runMarkers() { // a run has its own, and its keeper may be dead
		ended, _ := proc.EndLeftovers(marker, proc.Identity{})
		leftovers += ended
	}
	return leftovers
}

// Remove deletes the lab's folder, unless it is evidence.
func (l *Lab) Remove() {
	if l.err == nil {
		l.Check(os.RemoveAll(l.dir))
	}
}
