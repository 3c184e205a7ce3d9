package inspect

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAFileOver4MiBGoesByItsTime(t *testing.T) {
	for size, want := range map[int]bool{4 << 20: false, 4<<20 + 1: true} {
		path := filepath.Join(t.TempDir(), "data")
		write(t, path, strings.Repeat("x", size), 0o600)
		before := describe(path)
		must(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
		if changed := describe(path) != before; changed != want {
			t.Errorf("touching %d bytes is a change: %t", size, changed)
		}
	}
}
