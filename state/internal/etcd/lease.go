package etcd

import (
	"crypto/rand"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/walle/walle/state/internal/etcd/rpc"
	"github.com/walle/walle/state/internal/files"
)

// straggle is how long a request that got no answer may still be on its way, as through a proxy.
const straggle = time.Minute

var errSessionLost = errors.New("etcd did not renew it in time")

// A Lease is a key that goes with its process's session.
type Lease struct {
	cluster    *Cluster
	session    *session
	name       string
	key, token []byte
	doubt      bool // a request to take it got no answer, and may yet be carried out
	released   atomic.Bool
}

func (c *Cluster) leaseKey(name string) []byte { return []byte(c.prefix + "leases/" + name) }

// Hold takes a lease, or fails with ErrHeld.
func (c *Cluster) Hold(name string) (*Lease, error) {
	if err := files.CheckName(name); err != nil {
		return nil, err
	}
	l, err := c.hold(name)
	if errors.Is(err, errSessionLost) {
		l, err = c.hold(name)
	}
	if err != nil {
		return nil, fmt.Errorf("lease %s: %w", name, err)
	}
	return l, nil
}

func (c *Cluster) hold(name string) (*Lease, error) {
	s, err := c.enterSession()
	if err != nil {
		return nil, err
	}
	l := &Lease{cluster: c, session: s, name: name, key: c.leaseKey(name), token: []byte(rand.Text())}
	var response rpc.TxnResponse
	response, l.doubt, err = rpc.Call(c.client, rpc.TxnMethod, rpc.Txn{
		If:   []rpc.Compare{rpc.Unchanged(l.key, 0)},
		Then: []rpc.Op{{Put: &rpc.Put{Key: l.key, Value: l.token, Lease: s.id}}},
		Else: []rpc.Op{{Range: &rpc.Range{Key: l.key}}},
	})
	taken := err == nil && (response.Succeeded || string(response.Found(0).Value) == string(l.token))
	switch {
	case taken && !s.isLost():
		return l, nil
	case taken: // work that began under it would be cut off at once
		_ = l.Release()
		return nil, errSessionLost
	case rpc.Refused(err, rpc.NotFound): // it expired while this machine slept
		s.lose()
		err = errSessionLost
	case err == nil:
		err = files.ErrHeld
	}
	l.leave(true)
	return nil, err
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
	return update{l.cluster, key, l, rand.Text()}.apply(edit)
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
	l.leave(err == nil)
	return err
}

// leave lets go of the session, once the key is gone and cannot come back. Otherwise
// it would be held, by nobody, for as long as this process holds anything else.
func (l *Lease) leave(gone bool) {
	if gone && !l.doubt {
		l.session.leave()
		return
	}
	go func() {
		defer l.session.leave()
		for began := time.Now(); l.session.outlasts(l.session.ttl / 6); {
			if l.remove() == nil && (!l.doubt || time.Since(began) > straggle) {
				return
			}
		}
	}()
}

func (l *Lease) remove() error {
	_, _, err := rpc.Call(l.cluster.client, rpc.TxnMethod, rpc.Txn{
		If: []rpc.Compare{rpc.Holds(l.key, l.token)}, Then: []rpc.Op{{Delete: &rpc.Delete{Key: l.key}}},
	})
	return err
}
