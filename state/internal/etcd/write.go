package etcd

import (
	"crypto/rand"
	"errors"
	"fmt"
	mrand "math/rand/v2"
	"path"
	"strings"
	"time"

	"github.com/walle/walle/state/internal/etcd/rpc"
	"github.com/walle/walle/state/internal/files"
)

// contention is how long an update goes on while others keep getting in first.
const contention = 10 * time.Second

// An update changes one record, once, however often its request is sent.
//
// It leaves its id in one of 1,024 receipts, on condition that neither that nor the
// record has changed. A receipt is never deleted, so unlike a record it cannot come
// back to what it was, and its history tells whether a lost answer was yes.
type update struct {
	*Cluster
	key   string
	lease *Lease // compared in the same transaction, if there is one
	id    string
}

// A sight is what an update depends on, at one revision.
type sight struct{ record, receipt, lease rpc.KeyValue }

// Update changes a record, unless another has meanwhile; then it calls edit again.
func (c *Cluster) Update(key string, edit files.Edit) error {
	return update{c, key, nil, rand.Text()}.apply(edit)
}

func (u update) apply(edit files.Edit) error {
	if err := files.CheckKey(u.key); err != nil {
		return err
	}
	seen, err := u.look()
	for began, pause := time.Now(), time.Millisecond; err == nil; pause = min(2*pause, 100*time.Millisecond) {
		if u.lease != nil && string(seen.lease.Value) != string(u.lease.token) {
			return fmt.Errorf("lease %s: %w: it expired or was released", u.lease.name, files.ErrFenced)
		}
		exists := seen.record.Changed != 0
		next, editErr := edit(unpack(seen.record.Value), exists)
		if editErr != nil || next == nil && !exists {
			return editErr
		}
		var done bool
		switch seen, done, err = u.commit(seen, next); {
		case done:
			return nil
		case err == nil && time.Since(began) > contention:
			err = errors.New("others kept changing it first")
		case err == nil && pause > time.Millisecond:
			time.Sleep(mrand.N(pause))
			seen, err = u.look()
		}
	}
	return fmt.Errorf("cannot write %s: %w", u.Path(u.key), err)
}

func (u update) receipt() []byte { return []byte(u.prefix + "receipts/" + u.id[:2]) }

func (u update) reads() []rpc.Op {
	ops := []rpc.Op{{Range: &rpc.Range{Key: u.record(u.key)}}, {Range: &rpc.Range{Key: u.receipt()}}}
	if u.lease != nil {
		ops = append(ops, rpc.Op{Range: &rpc.Range{Key: u.lease.key}})
	}
	return ops
}

func sightIn(r rpc.TxnResponse) sight { return sight{r.Found(0), r.Found(1), r.Found(2)} }

func (u update) look() (sight, error) {
	response, err := u.do(u.reads()...)
	return sightIn(response), err
}

// commit writes next if all is as it was seen, and otherwise returns how it is now.
func (u update) commit(seen sight, next []byte) (now sight, done bool, err error) {
	txn := rpc.Txn{
		If:   []rpc.Compare{rpc.Unchanged(u.record(u.key), seen.record.Changed), rpc.Unchanged(u.receipt(), seen.receipt.Changed)},
		Then: append(u.write(u.key, next), rpc.Op{Put: &rpc.Put{Key: u.receipt(), Value: []byte(u.id)}}),
		Else: u.reads(),
	}
	if u.lease != nil {
		txn.If = append(txn.If, rpc.Holds(u.lease.key, u.lease.token))
	}
	response, doubt, err := rpc.Call(u.client, rpc.TxnMethod, txn)
	if now = sightIn(response); !doubt || response.Succeeded {
		return now, response.Succeeded, err
	}
	for kv := now.receipt; err == nil && kv.Changed > seen.receipt.Changed; {
		if string(kv.Value) == u.id {
			return now, true, nil
		}
		kv, err = u.get(rpc.Range{Key: kv.Key, Revision: kv.Changed - 1})
	}
	if err != nil {
		err = fmt.Errorf("%w; it may have been written all the same", err)
	}
	return now, false, err
}

// write returns the steps that put a record, or for nil, delete it.
func (c *Cluster) write(key string, data []byte) []rpc.Op {
	op := rpc.Op{Delete: &rpc.Delete{Key: c.record(key)}}
	if data != nil {
		op = rpc.Op{Put: &rpc.Put{Key: c.record(key), Value: pack(data)}}
	}
	folder, _ := path.Split(key)
	return append(c.touch(strings.TrimSuffix(folder, "/")), op)
}

func (c *Cluster) touch(folder string) []rpc.Op {
	if marker := c.marker(folder); marker != nil {
		return []rpc.Op{{Put: &rpc.Put{Key: marker}}}
	}
	return nil
}
