package catalog

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/state"
)

// Wake times, in Unix seconds, that are not times.
const (
	awake = 0
	never = math.MaxInt64
)

// An index is the cache. It is not JSON, because decoding that would cost more
// than all the rest of an idle tick. Only the binary that wrote it reads it.
type index struct {
	world   string
	at      int64          // when it was written, in Unix seconds
	records state.Revision // of the folder of job records
	sources []source
	jobs    []entry // by name
	common  string  // a Common as JSON, in the cache that has no jobs
}

// A source is a recipe file or a folder of them.
type source struct {
	stamp
	dir      bool
	troubled bool // it has a problem, which every tick reports
	group    int
}

type entry struct {
	name    string
	group   int
	record  state.Revision
	wake    int64
	chance  int64 // in Unix milliseconds; 0 if none
	watched Stamps
}

func byName(a, b entry) int { return strings.Compare(a.name, b.name) }

func (x *index) find(name string) *entry {
	if i, ok := slices.BinarySearchFunc(x.jobs, entry{name: name}, byName); ok {
		return &x.jobs[i]
	}
	return nil
}

// code writes or reads the index, so that the layout is stated once.
func (x *index) code(c *coder) {
	c.text(&x.world)
	c.text(&x.common)
	number(c, &x.at)
	number(c, &x.records)
	list(c, &x.sources, func(s *source) {
		c.stamp(&s.stamp)
		c.flag(&s.dir)
		c.flag(&s.troubled)
		number(c, &s.group)
	})
	list(c, &x.jobs, func(e *entry) {
		c.text(&e.name)
		number(c, &e.group)
		number(c, &e.record)
		number(c, &e.wake)
		number(c, &e.chance)
		list(c, (*[]stamp)(&e.watched), c.stamp)
	})
}

// readIndex returns the zero index if the file is missing or damaged.
func readIndex(path string) index {
	data, err := os.ReadFile(path)
	if err != nil || len(data) < crc32.Size || crc32.ChecksumIEEE(data[crc32.Size:]) != binary.LittleEndian.Uint32(data) {
		return index{}
	}
	var x index
	c := coder{reading: true, data: data, all: string(data), at: crc32.Size}
	if x.code(&c); c.bad {
		return index{}
	}
	return x
}

func (x *index) write(path string) error {
	c := coder{data: make([]byte, crc32.Size)}
	x.code(&c)
	binary.LittleEndian.PutUint32(c.data, crc32.ChecksumIEEE(c.data[crc32.Size:]))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// One temp name, so that crashes leave no pile. If ticks race, the checksum tells.
	temp := path + ".tmp"
	if err := os.WriteFile(temp, c.data, 0o600); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	return os.Rename(temp, path)
}

// A coder appends values to data, or reads them from it.
type coder struct {
	reading bool
	data    []byte
	all     string // data again, so that the strings read from it share one allocation
	at      int
	bad     bool
}

func number[T ~int | ~int64 | ~uint64](c *coder, v *T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*v))
		return
	}
	n, size := binary.Varint(c.data[c.at:])
	*v, c.at, c.bad = T(n), c.at+max(size, 0), c.bad || size <= 0
}

// length codes a count of things that each take at least a byte.
func (c *coder) length(n int) int {
	if number(c, &n); c.reading && (n < 0 || n > len(c.data)-c.at) {
		c.bad = true
		return 0
	}
	return n
}

func (c *coder) text(s *string) {
	if n := c.length(len(*s)); c.reading {
		*s, c.at = c.all[c.at:c.at+n], c.at+n
	} else {
		c.data = append(c.data, *s...)
	}
}

func (c *coder) flag(b *bool) {
	n := 0
	if *b {
		n = 1
	}
	number(c, &n)
	*b = n == 1
}

func (c *coder) stamp(s *stamp) {
	c.text(&s.path)
	number(c, &s.revision)
}

func list[T any](c *coder, items *[]T, each func(*T)) {
	if n := c.length(len(*items)); c.reading && n > 0 {
		*items = make([]T, n)
	}
	for i := range *items {
		each(&(*items)[i])
	}
}
