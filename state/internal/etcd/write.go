package etcd

import (
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	mrand "math/rand/v2"
	"path"
	"strings"
	"time"

	"github.com/walle/walle/state/internal/etcd/rpc"
	"github.com/walle/walle/state/internal/files"
)

// contention is how long an update goes on while others keep getting in first.
const contention = 10 * time.Second

// Update changes a record, unless another has meanwhile; then it calls edit again.
func (c *Cluster) Update(key string, edit files.Edit) error { return c.update(key, edit, nil) }

// update also compares the lease's key, if there is a lease, in the same transaction.
func (c *Cluster) update(key string, edit files.Edit, lease *Lease) error {
	if err := files.CheckKey(key); err != nil {
		return err
	}
	look := []rpc.Op{{Range: &rpc.Range{Key: c.record(key)}}}
	var fence []rpc.Compare
	if lease != nil {
		look, fence = append(look, rpc.Op{Range: &rpc.Range{Key: lease.key}}), []rpc.Compare{rpc.Holds(lease.key, lease.token)}
	}
	seen, err := c.do(look...)
	for began, pause := time.Now(), time.Millisecond; err == nil; pause = min(2*pause, 100*time.Millisecond) {
		old := seen.Results[0].Range.First()
		if lease != nil && string(seen.Results[1].Range.First().Value) != string(lease.token) {
			return fmt.Errorf("lease %s: %w: it expired or was released", lease.name, files.ErrFenced)
		}
		data, _ := unwrap(old.Value)
		next, editErr := edit(data, old.Changed != 0)
		if editErr != nil || next == nil && old.Changed == 0 {
			return editErr
		}
		id, repeated := rand.Text(), false
		seen, repeated, err = rpc.Call(c.client, rpc.TxnMethod, rpc.Txn{
			If: append(fence, rpc.Unchanged(c.record(key), old.Changed)), Then: c.write(key, next, id), Else: look,
		})
		if done := seen.Succeeded; err == nil && !done && repeated {
			seen.Succeeded, err = c.wrote(id, seen.Results[0].Range.First(), old.Changed)
		}
		switch {
		case seen.Succeeded:
			return nil
		case err == nil && time.Since(began) > contention:
			err = errors.New("others kept changing it first")
		case err == nil && pause > time.Millisecond:
			time.Sleep(mrand.N(pause))
			seen, err = c.do(look...)
		}
	}
	return fmt.Errorf("cannot write %s: %w", c.Path(key), err)
}

// wrote reports whether a try whose answer was lost took effect. Others may have
// written since, so it goes back through the key's history, as far as the revision that it read.
func (c *Cluster) wrote(id string, kv rpc.KeyValue, read int64) (done bool, err error) {
	for err == nil && kv.Changed > read {
		if _, found := unwrap(kv.Value); found == id {
			return true, nil
		}
		kv, err = c.get(rpc.Range{Key: kv.Key, Revision: kv.Changed - 1})
	}
	if err != nil {
		err = fmt.Errorf("it may have been written: %w", err)
	}
	return false, err
}

// write returns the steps that put a record, or for nil, delete it.
func (c *Cluster) write(key string, data []byte, id string) []rpc.Op {
	op := rpc.Op{Delete: &rpc.Delete{Key: c.record(key)}}
	if data != nil {
		op = rpc.Op{Put: &rpc.Put{Key: c.record(key), Value: wrap(data, id)}}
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

// Draft replaces a record. In etcd that is durable at once.
func (c *Cluster) Draft(key string, data []byte) error {
	return c.Fill(func(yield func(string, []byte) bool) { yield(key, data) })
}

// Fill replaces records, in as few transactions as etcd's limits allow.
func (c *Cluster) Fill(records iter.Seq2[string, []byte]) error {
	var batch []rpc.Op
	var last string
	size, put := 0, map[string]bool{}
	flush := func() error {
		if _, err := c.do(batch...); err != nil {
			return fmt.Errorf("cannot write %s: %w", c.Path(last), err)
		}
		batch, size, put = nil, 0, map[string]bool{}
		return nil
	}
	for key, data := range records {
		if err := files.CheckKey(key); err != nil {
			return err
		}
		ops := c.write(key, append([]byte{}, data...), rand.Text())
		if len(batch) > 0 && (len(batch)+len(ops) > maxOps || size+len(data) > maxBytes) {
			if err := flush(); err != nil {
				return err
			}
		}
		for _, op := range ops {
			if name := string(op.Put.Key); !put[name] { // a transaction may put a folder's marker only once
				batch, put[name] = append(batch, op), true
			}
		}
		last, size = key, size+len(data)
	}
	if len(batch) == 0 {
		return nil
	}
	return flush()
}
