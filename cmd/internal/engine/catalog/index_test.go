package catalog

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func savedIndex(t *testing.T) (index, string) {
	x := index{
		world: "world", at: 1798761600, records: math.MaxUint64,
		sources: []source{{stamp: stamp{"/r", 7}, dir: true}, {stamp: stamp{"/r/é.yaml", 1 << 63}, troubled: true, group: 2}},
		jobs: []entry{
			{name: "gone", group: noGroup, wake: never},
			{name: "sync", group: 2, record: 9, wake: 1798761660, chance: 1798761660000, watched: Stamps{{"/r/sync.sh", 3}}},
		},
	}
	path := filepath.Join(t.TempDir(), "cache", "wake")
	must(t, x.write(path))
	return x, path
}

func TestTheIndexComesBackWhole(t *testing.T) {
	if want, path := savedIndex(t); !reflect.DeepEqual(readIndex(path), want) {
		t.Errorf("got %+v, want %+v", readIndex(path), want)
	}
}

func TestADamagedIndexIsNoIndex(t *testing.T) {
	_, path := savedIndex(t)
	good, err := os.ReadFile(path)
	must(t, err)
	for i := range good {
		flipped, resealed := slices.Clone(good), slices.Clone(good[:max(i, crc32.Size)])
		flipped[i] ^= 0x10
		binary.LittleEndian.PutUint32(resealed, crc32.ChecksumIEEE(resealed[crc32.Size:]))
		for how, data := range map[string][]byte{"cut": good[:i], "zeroed": make([]byte, i), "flipped": flipped, "cut, with a good checksum": resealed} {
			path := filepath.Join(filepath.Dir(path), "damaged")
			must(t, os.WriteFile(path, data, 0o600))
			if got := readIndex(path); !reflect.DeepEqual(got, index{}) {
				t.Fatalf("%s at byte %d, it reads as %+v", how, i, got)
			}
			must(t, os.Remove(path))
		}
	}
}
