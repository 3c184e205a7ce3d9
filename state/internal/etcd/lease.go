package etcd

import (
	"crypto/rand"
	"fmt"
	"sync/atomic"

	"github.com/walle/walle/state/internal/etcd/rpc"
	"github.com/walle/walle/state/internal/files"
)

// A Lease is a key that goes with its process's session.
type Lease struct {
	cluster    *Cluster
	session    *session
	name       string
	key, token []byte
	released   atomic.Bool
}

func (c *Cluster) leaseKey(name string) []byte { return []byte(c.prefix + "leases/" + name) }

// Hold takes a lease, or fails with ErrHeld.
func (c *Cluster) Hold(name string) (*Lease, error) {
	if err := files.CheckName(name); err != nil {
		return nil, err
	}
	s, err := c.currentSession()
	if err != nil {
		return nil, fmt.Errorf("lease %s: %w", name, err)
	}
	l := &Lease{cluster: c, session: s, name: name, key: c.leaseKey(name), token: []byte(rand.Text())}
	response, _, err := rpc.Call(c.client, rpc.TxnMethod, rpc.Txn{
		If:   []rpc.Compare{rpc.Unchanged(l.key, 0)},
		Then: []rpc.Op{{Put: &rpc.Put{Key: l.key, Value: l.token, Lease: s.id}}},
		Else: []rpc.Op{{Range: &rpc.Range{Key: l.key}}},
	})
	switch {
	case err != nil:
		s.releaseLater(l) // it may have been taken all the same
	case response.Succeeded || string(response.Results[0].Range.First().Value) == string(l.token):
		return l, nil
	default:
		err = files.ErrHeld
	}
	return nil, fmt.Errorf("lease %s: %w", name, err)
}

// Held reports whether anyone holds a lease.
func (c *Cluster) Held(name string) (bool, error) {
	if err := files.CheckName(name); err != nil {
		return false, err
	}
	kv, err := c.get(rpc.Range{Key: c.leaseKey(name), KeysOnly: true})
	return kv.Changed != 0, err
}

// Update is Cluster.Update for as long as etcd has the lease as this holder's.
func (l *Lease) Update(key string, edit files.Edit) error {
	if l.released.Load() {
		return fmt.Errorf("lease %s: %w: it was released", l.name, files.ErrFenced)
	}
	return l.cluster.update(key, edit, l)
}

// Reserve does nothing, since etcd sets no room aside.
func (l *Lease) Reserve(int64) error { return nil }

// Lost is closed when the lease has a third of its time left and could not be renewed.
func (l *Lease) Lost() <-chan struct{} { return l.session.lost }

// Release gives up the lease. If etcd is out of reach, that is tried again for as long as the session lasts.
func (l *Lease) Release() error {
	if l.released.Swap(true) {
		return nil
	}
	err := l.remove()
	if err != nil {
		l.session.releaseLater(l)
	}
	return err
}

func (l *Lease) remove() error {
	_, _, err := rpc.Call(l.cluster.client, rpc.TxnMethod, rpc.Txn{
		If: []rpc.Compare{rpc.Holds(l.key, l.token)}, Then: []rpc.Op{{Delete: &rpc.Delete{Key: l.key}}},
	})
	return err
}
