package envfile

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestAFileHasUpTo1MiB(t *testing.T) {
	for size, want := range map[int]bool{1 << 20: true, 1<<20 + 1: false} {
		path := filepath.Join(t.TempDir(), "env")
		if err := os.WriteFile(path, bytes.Repeat([]byte("#"), size), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path); (err == nil) != want {
			t.Errorf("%d bytes give %v", size, err)
		}
	}
}
