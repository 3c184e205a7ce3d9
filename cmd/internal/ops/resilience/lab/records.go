package lab

import (
	"errors"
	"io/fs"
	"slices"
	"syscall"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/inbox"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/invariant"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
)

// Ledger returns the store for reading, as of just after the last command.
func (l *Lab) Ledger() *ledger.Ledger {
	reader := ledger.Open(l.Path("state"), clock.StartingAt(Epoch().Add(l.now+time.Second)))
	reader.HealOff = false // the user's own switch does not reach the lab's ticks
	return reader
}

// Record returns a job's record, which is zero if it has none.
func (l *Lab) Record(name string) job.Record {
	r, err := l.Ledger().Record(name)
	if !errors.Is(err, fs.ErrNotExist) {
		l.Check(err)
	}
	return r
}

// ExpectState checks a job's state.
func (l *Lab) ExpectState(name string, want job.State, when string) {
	got := l.Record(name).State
	l.Expect(got == want, "%s, %s is %s, not %s", when, name, got, want)
}

// Inbox returns all that waits for a person.
func (l *Lab) Inbox() []inbox.Item {
	items, err := l.Ledger().Inbox()
	l.Check(err)
	return items
}

// ExpectAsked checks that a job has an item in the inbox, and that the channel
// has heard of it. Walle's own items have no job.
func (l *Lab) ExpectAsked(name string, t event.Type) {
	waits := slices.ContainsFunc(l.Inbox(), func(i inbox.Item) bool { return i.Job == name && i.Type == t })
	l.Expect(waits, "the inbox has no %s item for %q", t, name)
	l.ExpectTold(name, t)
}

// ExpectInvariants checks all of the store.
func (l *Lab) ExpectInvariants() {
	if l.err == nil && l.set == nil {
		l.set, l.err = spec.Load(l.recipes, nil)
	}
	if l.err == nil {
		broken := invariant.Check(&site.Site{Ledger: l.Ledger(), Set: l.set}, invariant.Everything)
		l.Expect(len(broken) == 0, "%v", broken)
	}
}

// KillKeeper kills the keeper of a job's live run, and waits until it is dead.
func (l *Lab) KillKeeper(name string) {
	live := l.Record(name).Live
	if l.Expect(live != nil, "%s is running with no record of it", name); l.err != nil {
		return
	}
	keeper := proc.Identity(live.Keeper)
	l.Check(keeper.Signal(syscall.SIGKILL))
	l.Await("the death of the keeper of "+name, func() bool { return !keeper.Alive() })
}

// runMarkers returns what marks the processes of every run that left a trace.
func (l *Lab) runMarkers() (markers []string) {
	reader := l.Ledger()
	names, _ := reader.Names()
	for _, name := range names {
		numbers, _ := reader.RunNumbers(name)
		for _, n := range numbers {
			if start, err := reader.Start(name, n); err == nil {
				markers = append(markers, start.Marker)
			}
		}
	}
	return markers
}
