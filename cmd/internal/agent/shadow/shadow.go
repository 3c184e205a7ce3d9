// Package shadow runs an agent's CLI on a pty, between it and the user's terminal,
// and gives the one-time yes to the prompts that the gate approves.
//
// It must not change, hold up or add to what passes either way, apart from that one
// key and the bell. Whatever goes wrong in it leaves the prompt to the user.
package shadow

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/walle/walle/cmd/internal/agent/rescue"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/spec"
)

// A Command is a CLI to run on this process's terminal.
type Command struct {
	Provider  string // picks the parser
	Argv, Env []string
	Leader    []string // with Argv after it, starts a walle that calls Lead
}

// Run runs c to its end. It returns the exit code, and notes to show now that the
// screen is no longer the CLI's.
func Run(l *ledger.Ledger, set *spec.Set, c Command) (code int, notes []string, err error) {
	dir, err := os.Getwd()
	if err != nil {
		return 0, nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	c, finish := withHealth(ctx, l, set, c, dir)
	s, err := open(dir)
	if err != nil {
		return 0, nil, err
	}
	w := &watcher{terminal: s.terminal, provider: c.Provider, warden: warden.New(l, set.Dir, set.Policy, set.Settings)}
	w.warden.Warn = w.notes.add
	w.rescue = rescue.New(l, w.warden, set.Policy, set.Settings)
	w.rescue.Session = rand.Text()[:8]
	var watching sync.WaitGroup
	watching.Go(func() { w.run(ctx) })
	code, err = s.run(c)
	stop()
	watching.Wait()
	w.notes.add(s.mirror.err())
	return code, append(finish(), w.notes.list()...), err
}

const maxNotes = 20

// A notebook keeps trouble until there is somewhere to print it.
type notebook struct {
	mu    sync.Mutex
	notes []string
}

func (n *notebook) add(err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if text := fmt.Sprint(err); err != nil && len(n.notes) < maxNotes && !slices.Contains(n.notes, text) {
		n.notes = append(n.notes, text)
	}
}

func (n *notebook) list() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.notes)
}
