package state

import (
	"cmp"
	"crypto/tls"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/state/internal/etcd"
	"github.com/walle/walle/state/internal/etcd/rpc"
	"github.com/walle/walle/state/internal/files"
)

// Etcd says where several hosts keep what they share.
type Etcd struct {
	Endpoints      []string // http or https URLs; at least one
	Prefix         string   // of every key
	TLS            *tls.Config
	User, Password string
	LeaseTTL       time.Duration // how long a lease outlives a holder that has fallen silent

	// Shares reports whether a key, a folder or a lease is in etcd. Nil shares all.
	Shares func(name string) bool
}

// OpenEtcd returns a store whose shared records and leases are in etcd, and whose
// others are in dir. It connects when it is first used.
//
// A shared record has no lock: an Update that another overtakes is tried again.
func OpenEtcd(dir string, c Etcd) *Store {
	s := Open(dir)
	s.cluster = etcd.Open(rpc.Config{Endpoints: c.Endpoints, TLS: c.TLS, User: c.User, Password: c.Password}, c.Prefix, c.LeaseTTL)
	s.shares = c.Shares
	return s
}

// A shelf is where a record is kept.
type shelf interface {
	Path(key string) string
	Read(key string) ([]byte, error)
	Missing(keys []string) ([]string, error)
	Update(key string, edit files.Edit) error
	Draft(key string, data []byte) error
	FolderStamp(folder string) (uint64, error)
	Held(name string) (bool, error)
}

func (s *Store) shared(name string) bool {
	return s.cluster != nil && (s.shares == nil || s.shares(name))
}

func (s *Store) shelf(name string) shelf {
	if s.shared(name) {
		return s.cluster
	}
	return s.files
}

// list adds this host's own folders, such as those that hold a run's log, to a
// shared folder below the top.
func (s *Store) list(folder string) ([]files.Entry, error) {
	if !s.shared(folder) {
		return s.files.List(folder)
	}
	entries, err := s.listShared(folder)
	if err != nil || !strings.Contains(folder, "/") {
		return entries, err
	}
	own, err := s.files.List(folder)
	for _, e := range own {
		if e.Stamp = 0; e.Folder && !slices.Contains(entries, e) {
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b files.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

var errNoEtcd = errors.New("the store was not opened with etcd")

// Unshare deletes a record, and any folder of that name, from etcd alone.
func (s *Store) Unshare(name string) error {
	if s.cluster == nil {
		return errNoEtcd
	}
	return errors.Join(s.cluster.RemoveFolder(name), s.cluster.Update(name, func([]byte, bool) ([]byte, error) { return nil, nil }))
}

// Push copies to etcd, byte for byte, the records in the store's folder that would be
// shared, and returns how many there were. Nothing else may write meanwhile.
func (s *Store) Push() (n int, err error) {
	keys, err := s.sharedFiles("")
	if err != nil {
		return 0, err
	}
	fillErr := s.cluster.Fill(func(yield func(string, []byte) bool) {
		for _, key := range keys {
			var data []byte
			if data, err = s.files.Read(key); err != nil || !yield(key, data) {
				return
			}
		}
	})
	return len(keys), cmp.Or(err, fillErr)
}

// Pull is the inverse of Push. It also deletes the files of records that etcd does not have.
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
			err = errors.Join(err, s.files.Update(key, func([]byte, bool) ([]byte, error) { return nil, nil }))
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

// An EtcdMember is how one endpoint stands. With an Err, nothing else is known.
type EtcdMember struct {
	Endpoint     string
	Err          error
	Version      string
	Bytes, Quota int64    // of its database; the quota is 0 if it does not say
	Revision     int64    // the count of the cluster's writes
	Compacted    bool     // it has ever dropped old revisions
	Alarms       []string // NOSPACE or CORRUPT
}

// EtcdMembers asks each endpoint how it stands. A store without etcd has none.
func (s *Store) EtcdMembers() (members []EtcdMember) {
	if s.cluster != nil {
		for _, m := range s.cluster.Members() {
			members = append(members, EtcdMember(m))
		}
	}
	return members
}
