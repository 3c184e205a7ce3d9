package state

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/walle/walle/state/internal/files"
)

// A preload is a folder's records as they once were.
type preload struct {
	folder  string   // with its slash
	keys    []string // sorted
	records map[string][]byte
	err     error
	earlier *preload
}

// Preloaded returns a store for reading much of one folder, and of any that s has
// preloaded. If that is shared it is fetched now, in a few requests, and Get and List
// then see no later change to it. If that fails, so do they.
func (s *Store) Preloaded(folder string) (*Store, error) {
	if !s.shared(folder) {
		return s, nil
	} else if p := s.preloadOf(folder + "/"); p != nil {
		return s, p.err
	}
	reader, p := *s, &preload{folder: folder + "/", records: map[string][]byte{}, earlier: s.preload}
	reader.preload = p
	p.err = s.cluster.Walk(folder, func(key string, data []byte) error {
		p.keys, p.records[key] = append(p.keys, key), data
		return nil
	})
	return &reader, p.err
}

func (s *Store) preloadOf(key string) *preload {
	p := s.preload
	for p != nil && !strings.HasPrefix(key, p.folder) {
		p = p.earlier
	}
	return p
}

func (s *Store) read(key string) ([]byte, error) {
	p := s.preloadOf(key)
	if p == nil || !s.shared(key) {
		return s.backend(key).Read(key)
	} else if data, ok := p.records[key]; ok || p.err != nil {
		return data, p.err
	}
	return nil, &fs.PathError{Op: "read", Path: s.cluster.Path(key), Err: fs.ErrNotExist}
}

// listShared knows no revision of what was preloaded.
func (s *Store) listShared(folder string) (entries []files.Entry, err error) {
	p := s.preloadOf(folder + "/")
	if p == nil {
		return s.cluster.List(folder)
	}
	first, _ := slices.BinarySearch(p.keys, folder+"/")
	for _, key := range p.keys[first:] {
		below, inside := strings.CutPrefix(key, folder+"/")
		if !inside {
			break
		}
		name, _, deeper := strings.Cut(below, "/")
		entries = append(entries, files.Entry{Name: name, Folder: deeper})
	}
	slices.SortStableFunc(entries, func(a, b files.Entry) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(entries), p.err
}
