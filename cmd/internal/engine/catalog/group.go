package catalog

import "github.com/walle/walle/spec"

const (
	noGroup     = -1 // of a job that has a record but no recipe
	sharedGroup = 0  // of the files that every job depends on
)

// groups partitions files into those that must be loaded together, because they
// define the same name or are linked by `after`. It is a union-find.
type groups struct {
	number map[string]int // by path, from 1
	parent []int
}

func group(set *spec.Set) groups {
	g := groups{number: map[string]int{}, parent: []int{sharedGroup}}
	definer := map[string]int{}
	for _, s := range set.Sources {
		n := len(g.parent)
		g.number[s.Path], g.parent = n, append(g.parent, n)
		if s.Shared {
			g.join(n, sharedGroup)
		}
		for _, name := range s.Jobs {
			if other, ok := definer[name]; ok {
				g.join(n, other)
			}
			definer[name] = n
		}
	}
	for _, j := range set.Jobs {
		if upstream, ok := definer[j.After]; ok {
			g.join(g.number[j.File], upstream)
		}
	}
	return g
}

func (g groups) of(path string) int { return g.root(g.number[path]) }

func (g groups) root(n int) int {
	for g.parent[n] != n {
		g.parent[n] = g.parent[g.parent[n]]
		n = g.parent[n]
	}
	return n
}

// join keeps the lower number, so that whatever joins sharedGroup is in it.
func (g groups) join(a, b int) {
	a, b = g.root(a), g.root(b)
	g.parent[max(a, b)] = min(a, b)
}
