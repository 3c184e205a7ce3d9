// Package etcd keeps the store's records and leases in an etcd cluster, by etcd's
// own transactions and leases. Like package files, it treats a record as opaque bytes.
//
//	PREFIX/records/KEY    a record, gzipped if it is over 256 KiB
//	PREFIX/folders/NAME   written along with each record of a top folder, for its revision
//	PREFIX/leases/NAME    there for as long as a lease is held
//	PREFIX/receipts/XX    the id of the last update whose id starts with XX
package etcd

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/walle/walle/state/internal/etcd/rpc"
	"github.com/walle/walle/state/internal/files"
)

// These keep each request within etcd's default limits, and each answer small.
const (
	maxOps     = 128
	maxBytes   = 1 << 20
	keysPage   = 5000
	valuesPage = 250
)

// A Cluster is the part of an etcd under one prefix.
type Cluster struct {
	client *rpc.Client
	prefix string
	ttl    time.Duration

	mu      sync.Mutex
	session *session
}

// Open does no I/O. A lease outlives a holder that falls silent by ttl.
func Open(c rpc.Config, prefix string, ttl time.Duration) *Cluster {
	c.Timeout = min(max(ttl/6, time.Second), 5*time.Second)
	return &Cluster{client: rpc.New(c), prefix: strings.TrimSuffix(prefix, "/") + "/", ttl: ttl}
}

func (c *Cluster) record(key string) []byte { return []byte(c.prefix + "records/" + key) }

// Path names a record to people.
func (c *Cluster) Path(key string) string { return "etcd:" + string(c.record(key)) }

func (c *Cluster) get(r rpc.Range) (rpc.KeyValue, error) {
	response, _, err := rpc.Call(c.client, rpc.RangeMethod, r)
	return response.First(), err
}

func (c *Cluster) do(ops ...rpc.Op) (rpc.TxnResponse, error) {
	response, _, err := rpc.Call(c.client, rpc.TxnMethod, rpc.Txn{Then: ops})
	return response, err
}

// Read returns a record's bytes.
func (c *Cluster) Read(key string) ([]byte, error) {
	if err := files.CheckKey(key); err != nil {
		return nil, err
	}
	kv, err := c.get(rpc.Range{Key: c.record(key)})
	if err == nil && kv.Changed == 0 {
		err = &fs.PathError{Op: "read", Path: c.Path(key), Err: fs.ErrNotExist}
	}
	return unpack(kv.Value), err
}

// Missing returns those of the keys that have no record.
func (c *Cluster) Missing(keys []string) (missing []string, err error) {
	for part := range slices.Chunk(keys, maxOps) {
		var ops []rpc.Op
		for _, key := range part {
			ops = append(ops, rpc.Op{Range: &rpc.Range{Key: c.record(key), KeysOnly: true}})
		}
		response, err := c.do(ops...)
		if err != nil {
			return nil, err
		}
		for i, key := range part {
			if response.Found(i).Changed == 0 {
				missing = append(missing, key)
			}
		}
	}
	return missing, nil
}

// below returns the range of all that a folder holds, at any depth.
func (c *Cluster) below(folder string) (start, end []byte) {
	start = c.record(strings.TrimPrefix(folder+"/", "/"))
	return start, append(bytes.Clone(start[:len(start)-1]), '/'+1)
}

// scan visits what a folder holds, a page at a time, naming each from that folder. If it
// is shallow it reads no values, and no more of a folder inside than one page happens to hold.
func (c *Cluster) scan(folder string, shallow bool, visit func(name string, kv rpc.KeyValue) error) error {
	start, end := c.below(folder)
	r := rpc.Range{Key: start, End: end, Limit: valuesPage, KeysOnly: shallow}
	if shallow {
		r.Limit = keysPage
	}
	for {
		page, _, err := rpc.Call(c.client, rpc.RangeMethod, r)
		name := ""
		for i := 0; i < len(page.Found) && err == nil; i++ {
			name = string(bytes.TrimPrefix(page.Found[i].Key, start))
			err = visit(name, page.Found[i])
		}
		if err != nil || !page.More {
			return err
		}
		r.Key = []byte(string(start) + name + "\x00")
		if inner, _, deeper := strings.Cut(name, "/"); shallow && deeper {
			_, r.Key = c.below(path.Join(folder, inner))
		}
	}
}

// Walk visits every record that a folder holds, at any depth, in the order of their keys.
func (c *Cluster) Walk(folder string, visit func(key string, data []byte) error) error {
	if err := checkFolder(folder); err != nil {
		return err
	}
	return c.scan(folder, false, func(name string, kv rpc.KeyValue) error {
		return visit(strings.TrimPrefix(folder+"/"+name, "/"), unpack(kv.Value))
	})
}

func checkFolder(folder string) error {
	if folder == "" {
		return nil
	}
	return files.CheckKey(folder)
}

// List returns what is directly in a folder, sorted by name.
func (c *Cluster) List(folder string) (entries []files.Entry, err error) {
	if err := checkFolder(folder); err != nil {
		return nil, err
	}
	err = c.scan(folder, true, func(name string, kv rpc.KeyValue) error {
		e := files.Entry{Name: name, Stamp: stamp(kv)}
		if e.Name, _, e.Folder = strings.Cut(name, "/"); e.Folder {
			e.Stamp = 0
		}
		if len(entries) == 0 || entries[len(entries)-1] != e {
			entries = append(entries, e)
		}
		return nil
	})
	slices.SortStableFunc(entries, func(a, b files.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

// stamp is never zero, which would mean unknown.
func stamp(kv rpc.KeyValue) uint64 { return uint64(kv.Changed) + 1 }

// marker returns the key whose revision is a folder's. Deeper folders come and go, and have none.
func (c *Cluster) marker(folder string) []byte {
	if strings.Contains(folder, "/") {
		return nil
	}
	return []byte(c.prefix + "folders/" + folder)
}

// FolderStamp returns a number that moves with each record directly in a top folder, and otherwise 0.
func (c *Cluster) FolderStamp(folder string) (uint64, error) {
	if err := checkFolder(folder); err != nil || c.marker(folder) == nil {
		return 0, err
	}
	kv, err := c.get(rpc.Range{Key: c.marker(folder)})
	if err != nil {
		return 0, err
	}
	return stamp(kv), nil
}

// RemoveFolder deletes all that a folder holds.
func (c *Cluster) RemoveFolder(folder string) error {
	if err := files.CheckKey(folder); err != nil {
		return err
	}
	start, end := c.below(folder)
	if _, err := c.do(append(c.touch(folder), rpc.Op{Delete: &rpc.Delete{Key: start, End: end}})...); err != nil {
		return fmt.Errorf("cannot delete %s: %w", c.Path(folder), err)
	}
	return nil
}
