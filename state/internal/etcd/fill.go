package etcd

import (
	"fmt"

	"github.com/walle/walle/state/internal/etcd/rpc"
)

// Fill replaces records that nobody else writes, in as few transactions as etcd's limits allow.
func (c *Cluster) Fill(keys []string, read func(key string) ([]byte, error)) error {
	var batch []rpc.Op
	size, put := 0, map[string]bool{}
	flush := func(last string) error {
		if _, err := c.do(batch...); err != nil {
			return fmt.Errorf("cannot write %s: %w", c.Path(last), err)
		}
		batch, size, put = nil, 0, map[string]bool{}
		return nil
	}
	for i, key := range keys {
		data, err := read(key)
		if err != nil {
			return err
		}
		ops := c.write(key, append([]byte{}, data...))
		if i > 0 && (len(batch)+len(ops) > maxOps || size+len(data) > maxBytes) {
			if err := flush(keys[i-1]); err != nil {
				return err
			}
		}
		for _, op := range ops {
			if name := string(op.Put.Key); !put[name] { // a transaction may put a folder's marker only once
				batch, put[name] = append(batch, op), true
			}
		}
		size += len(data)
	}
	if len(keys) == 0 {
		return nil
	}
	return flush(keys[len(keys)-1])
}
