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
	var last []state.Revision
	for ticker := time.NewTicker(watchEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !f.heard() {
			continue
		}
		now := revisions(source)
		if !slices.Equal(now, last) || slices.Contains(now, 0) {
			f.announce()
		}
		last = now
	}
}

// revisions stamps the recipes, and each record or folder of records at the top of the state.
func revisions(source *site.Source) []state.Revision {
	_, edition, _ := source.Open() // failing is a change too
	all := []state.Revision{state.Revision(edition + 1)}
	entries, _ := os.ReadDir(source.State)
	for _, e := range entries {
		switch e.Name() {
		case "cache", "leases", "locks", "tmp", "web", "witness", "workspaces": // no page shows these
		default:
			all = append(all, state.Stamp(filepath.Join(source.State, e.Name())))
		}
	}
	return all
}
