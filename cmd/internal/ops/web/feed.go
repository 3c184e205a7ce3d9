package web

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/state"
)

const (
	maxSockets = 64
	watchEvery = time.Second
)

// A feed tells the open pages that something has changed, and not what.
type feed struct {
	mu    sync.Mutex
	pages map[chan struct{}]bool
}

func (f *feed) join() (changed chan struct{}, ok bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.pages) >= maxSockets {
		return nil, false
	}
	if f.pages == nil {
		f.pages = map[chan struct{}]bool{}
	}
	changed = make(chan struct{}, 1)
	f.pages[changed] = true
	return changed, true
}

func (f *feed) leave(changed chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.pages, changed)
}

func (f *feed) heard() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.pages) > 0
}

func (f *feed) announce() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for changed := range f.pages {
		select {
		case changed <- struct{}{}:
		default: // it has yet to pass on the last
		}
	}
}

// watch looks at the site until ctx ends, but only while a page is open.
func (f *feed) watch(ctx context.Context, source *site.Source) {
	var last look
	for ticker := time.NewTicker(watchEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !f.heard() {
			continue
		}
		now := lookAt(source)
		if now.differs(last) {
			f.announce()
		}
		last = now
	}
}

// A look is the revisions of the recipes, and of each record or folder of records at the top of the state, here or in etcd.
type look []state.Revision

func (l look) differs(earlier look) bool { return !slices.Equal(l, earlier) || slices.Contains(l, 0) }

func lookAt(source *site.Source) look {
	s, edition, err := source.Open() // failing is a change too
	all := look{state.Revision(edition + 1)}
	if err == nil {
		all = append(all, s.SharedRevisions()...)
	}
	entries, _ := os.ReadDir(source.State)
	for _, e := range entries {
		switch e.Name() {
		case "cache", "leases", "locks", "tmp", "web", "witness", "workspaces": // no page shows these
		case "gate", "rescue": // these are folders of folders
			below, _ := os.ReadDir(filepath.Join(source.State, e.Name()))
			for _, b := range below {
				all = append(all, state.Stamp(filepath.Join(source.State, e.Name(), b.Name())))
			}
		default:
			all = append(all, state.Stamp(filepath.Join(source.State, e.Name())))
		}
	}
	return all
}
