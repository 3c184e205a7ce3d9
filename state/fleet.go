package state

import (
	"cmp"
	"crypto/tls"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/state/internal/etcd"
	"github.com/walle/walle/state/internal/etcd/rpc"
	"github.com/walle/walle/state/internal/files"
)

// Etcd says where several hosts keep what they share.
type Etcd struct {
	Endpoints      []string      // http or https URLs; at least one
	Prefix         string        // of every key
	TLS            *tls.Config   // for https endpoints
	User, Password string        // empty if etcd asks for no login
	LeaseTTL       time.Duration // how long a lease outlives a holder that has fallen silent; by default 30 s

	// Shares reports whether a key, a folder or a lease is in etcd. Nil shares all.
	Shares func(name string) bool
}

// OpenEtcd returns a store whose shared records and leases are in etcd, and whose
// others are in dir. It connects when it is first used.
//
// A shared record has no lock: an Update that another overtakes is tried again.
func OpenEtcd(dir string, c Etcd) *Store {
	s := Open(dir)
	s.cluster = etcd.Open(rpc.Config{Endpoints: c.Endpoints, TLS: c.TLS, User: c.User, Password: c.Password}, c.Prefix, cmp.Or(c.LeaseTTL, 30*time.Second))
	s.shares = c.Shares
	return s
}

// A backend is where a record is kept.
type backend interface {
	Path(key string) string
	Read(key string) ([]byte, error)
	Update(key string, edit files.Edit) error
	FolderStamp(folder string) (uint64, error)
	Held(name string) (bool, error)
}

func (s *Store) shared(name string) bool {
	return s.cluster != nil && (s.shares == nil || s.shares(name))
}

func (s *Store) backend(name string) backend {
	if s.shared(name) {
		return s.cluster
	}
	return s.files
}

func (s *Store) split(keys []string) (shared, own []string) {
	for _, key := range keys {
		if s.shared(key) {
			shared = append(shared, key)
		} else {
			own = append(own, key)
		}
	}
	return shared, own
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

// An EtcdMember is how one endpoint stands. With an Err, nothing else is known.
type EtcdMember struct {
	Endpoint     string
	Err          error    // why it did not answer
	Version      string   // of etcd
	Bytes, Quota int64    // of its database; the quota is 0 if it does not say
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
