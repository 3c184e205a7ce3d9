package etcd

import (
	"bytes"
	"compress/gzip"
	"io"
	"slices"
)

const (
	// idLine follows a record. It is JSON too, so that `etcdctl get` can be piped to jq.
	idLine = `{"update":"`
	idEnd  = "\"}\n"

	// A record over this size is compressed, to stay within etcd's limit on a request.
	largest   = 256 << 10
	gzipMagic = "\x1f\x8b"
)

// wrap returns the value that holds a record and the id of its update.
func wrap(data []byte, id string) []byte {
	if len(data) > largest {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(data) // a Buffer takes anything
		_ = w.Close()
		data = packed.Bytes()
	}
	return slices.Concat(data, []byte(idLine+id+idEnd))
}

// unwrap is the inverse of wrap. What walle did not write comes back as it is, to be found corrupt or not.
func unwrap(value []byte) (data []byte, id string) {
	data = value
	if i := bytes.LastIndex(value, []byte(idLine)); i >= 0 && bytes.HasSuffix(value[i+len(idLine):], []byte(idEnd)) {
		data, id = value[:i], string(value[i+len(idLine):len(value)-len(idEnd)])
	}
	if !bytes.HasPrefix(data, []byte(gzipMagic)) {
		return data, id
	}
	if r, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		if whole, err := io.ReadAll(r); err == nil {
			return whole, id
		}
	}
	return data, id
}
