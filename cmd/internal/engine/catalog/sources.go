package catalog

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// Stamps are files as they were at some time.
type Stamps []stamp

type stamp struct {
	path     string
	revision state.Revision
}

// Stamp notes paths as they are now. Call it before reading them.
func Stamp(paths []string) Stamps {
	var stamps Stamps
	for _, path := range paths {
		stamps = append(stamps, stamp{path, state.Stamp(path)})
	}
	return stamps
}

func (s stamp) stands() bool { return s.revision != 0 && state.Stamp(s.path) == s.revision }

// sourcesStand reports whether loading the folder would give what it did before.
// This is nearly all the work of an idle tick.
func (c *Catalog) sourcesStand() bool {
	const perWorker = 500
	sources := c.index.sources
	var changed atomic.Bool
	var workers sync.WaitGroup
	for part := range slices.Chunk(sources, max(perWorker, len(sources)/runtime.GOMAXPROCS(0)+1)) {
		workers.Go(func() {
			for i := 0; i < len(part) && !changed.Load(); i++ {
				if !part[i].dir && !part[i].stands() {
					changed.Store(true)
				}
			}
		})
	}
	workers.Wait()
	return len(sources) > 0 && !changed.Load() && c.foldersStand()
}

// foldersStand lets a folder change as long as it gains no recipe, since jobs
// run in their recipe's folder and often write there.
func (c *Catalog) foldersStand() bool {
	var known map[string]bool
	for i := range c.index.sources {
		s := &c.index.sources[i]
		if !s.dir || s.stands() && !s.troubled {
			continue
		}
		if known == nil {
			known = map[string]bool{}
			for _, other := range c.index.sources {
				known[other.path] = true
			}
		}
		revision := state.Stamp(s.path)
		if s.troubled || mayHaveGained(s.path, known) {
			return false
		}
		c.dirty = c.dirty || revision != s.revision
		s.revision = revision
	}
	return true
}

func mayHaveGained(dir string, known map[string]bool) bool {
	entries, err := os.ReadDir(dir)
	return err != nil || slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		name := strings.ToLower(e.Name())
		couldMatter := !e.Type().IsRegular() || strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml")
		return couldMatter && name[0] != '.' && name[0] != '_' && !known[filepath.Join(dir, e.Name())]
	})
}

// reload reads every recipe, and starts the index anew with every job awake.
func (c *Catalog) reload() (err error) {
	began := time.Now()
	if c.Set, err = spec.Load(c.dir, c.fallback); err != nil {
		return err
	}
	troubled := map[string]bool{}
	for _, p := range c.Set.Problems {
		troubled[p.File] = true
	}
	groups := group(c.Set)
	if c.spread != nil {
		c.spread(c.Set)
	}
	c.index, c.dirty = index{}, true
	for _, s := range c.Set.Sources {
		c.index.sources = append(c.index.sources, source{
			stamp: stamp{s.Path, state.Stamp(s.Path)}, dir: s.Dir, troubled: troubled[s.Path], group: groups.of(s.Path),
		})
	}
	// A stamp vouches for the 2 s before it was taken. If loading took longer, it
	// may hide a change made after the file was read.
	if time.Since(began) > time.Second {
		c.distrustChangesSince(began)
	}
	for _, j := range c.Set.Jobs {
		c.index.jobs = append(c.index.jobs, entry{name: j.Name, group: groups.of(j.File)})
	}
	return nil
}

func (c *Catalog) distrustChangesSince(t time.Time) {
	for i := range c.index.sources {
		s := &c.index.sources[i]
		if info, err := os.Stat(s.path); err != nil || info.ModTime().After(t.Add(-time.Second)) {
			s.revision = 0
		}
	}
}
