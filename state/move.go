package state

import (
	"errors"
	"path"
	"slices"
)

var errNoEtcd = errors.New("the store was not opened with etcd")

// Push replaces the records in etcd with those in the store's folder that would be shared,
// byte for byte, and returns how many there were. It deletes all others but the top-level
// names to keep. Nothing else may write meanwhile. If it fails, it can be done again.
func (s *Store) Push(keep ...string) (n int, err error) {
	keys, err := s.sharedFiles("")
	if err != nil {
		return 0, err
	}
	old, err := s.cluster.List("")
	for i := 0; i < len(old) && err == nil; i++ {
		switch name := old[i].Name; {
		case slices.Contains(keep, name):
		case old[i].Folder:
			err = s.cluster.RemoveFolder(name)
		default:
			err = s.cluster.Update(name, erase)
		}
	}
	if err != nil {
		return 0, err
	}
	return len(keys), s.cluster.Fill(keys, s.files.Read)
}

func erase([]byte, bool) ([]byte, error) { return nil, nil }

// Pull is the inverse of Push: it also deletes the files of shared records that etcd does not have.
func (s *Store) Pull() (n int, err error) {
	old, err := s.sharedFiles("")
	if err != nil {
		return 0, err
	}
	var keys []string
	err = s.cluster.Walk("", func(key string, data []byte) error {
		keys = append(keys, key)
		return s.files.Draft(key, data)
	})
	if err != nil {
		return 0, err
	}
	for _, key := range old {
		if _, pulled := slices.BinarySearch(keys, key); !pulled { // etcd gives them in order
			err = errors.Join(err, s.files.Update(key, erase))
		}
	}
	return len(keys), errors.Join(err, s.files.Sync(keys...))
}

func (s *Store) sharedFiles(folder string) (keys []string, err error) {
	if s.cluster == nil {
		return nil, errNoEtcd
	}
	entries, err := s.files.List(folder)
	for i := 0; i < len(entries) && err == nil; i++ {
		switch key := path.Join(folder, entries[i].Name); {
		case !s.shared(key):
		case entries[i].Folder:
			var below []string
			below, err = s.sharedFiles(key)
			keys = append(keys, below...)
		default:
			keys = append(keys, key)
		}
	}
	return keys, err
}
