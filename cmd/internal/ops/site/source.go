package site

import (
	"github.com/walle/walle/cmd/internal/engine/catalog"
	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/spec"
)

// A Source opens one site again and again, as a server must, and parses its
// recipes only when they have changed. It is safe for concurrent use.
type Source struct {
	Recipes, State string // absolute
	Clock          clock.Clock

	shelf catalog.Shelf
}

// Open returns the site as it is now, and a number that moves when its recipes do.
func (src *Source) Open() (s *Site, edition int, err error) {
	s, err = open(src.State, src.Clock, func(lastValid *spec.Settings) (set *spec.Set, err error) {
		set, edition, err = src.shelf.Load(src.Recipes, lastValid)
		return set, err
	})
	return s, edition, err
}

// OpenHost is Open for what stays with this host. It asks a fleet nothing, so its jobs are not to be gone by.
func (src *Source) OpenHost() (*Site, error) {
	l := ledger.Open(src.State, src.Clock)
	set, _, err := src.shelf.Load(src.Recipes, l.LastSettings())
	if err != nil {
		return nil, NoRecipes(err)
	}
	return &Site{Ledger: l, Set: set}, nil
}
