package etcd

import (
	"bytes"
	"compress/gzip"
	"io"
)

const (
	// A record over this size is compressed, to stay within etcd's limit on a request.
	largest   = 256 << 10
	gzipMagic = "\x1f\x8b"
)

// pack returns the value that holds a record.
func pack(data []byte) []byte {
	if len(data) <= largest && !bytes.HasPrefix(data, []byte(gzipMagic)) {
		return data
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data) // a Buffer takes anything
	_ = w.Close()
	return packed.Bytes()
}

// unpack is the inverse of pack. What walle did not write comes back as it is, to be found corrupt or not.
func unpack(value []byte) []byte {
	if !bytes.HasPrefix(value, []byte(gzipMagic)) {
		return value
	}
	if r, err := gzip.NewReader(bytes.NewReader(value)); err == nil {
		if whole, err := io.ReadAll(r); err == nil {
			return whole
		}
	}
	return value
}
