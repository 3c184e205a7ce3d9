package catalog

import (
	"reflect"
	"slices"
	"sync"

	"github.com/walle/walle/spec"
)

// A Shelf keeps one folder's recipes in memory, for a process that asks for them
// often. The zero Shelf is empty, and it is safe for concurrent use.
type Shelf struct {
	mu    sync.Mutex
	held  Catalog
	loads int
}

// Load gives what spec.Load would, but parses only after a recipe has changed.
// The edition is a number that moves each time it does. The caller may add jobs
// to the set, but must not change those that are in it.
func (s *Shelf) Load(dir string, lastValid *spec.Settings) (set *spec.Set, edition int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.held
	if c.Set == nil || len(c.Set.Problems) > 0 && !reflect.DeepEqual(c.fallback, lastValid) || !c.sourcesStand() {
		c.dir, c.fallback = dir, lastValid
		if err := c.reload(); err != nil {
			c.Set = nil
			return nil, 0, err
		}
		s.loads++
	}
	own := *c.Set
	own.Jobs = slices.Clone(own.Jobs)
	return &own, s.loads, nil
}
