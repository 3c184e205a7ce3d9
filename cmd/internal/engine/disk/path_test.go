package disk

import (
	"os"
	"path/filepath"
	"testing"
)

func TestResolve(t *testing.T) {
	dir := Resolve(t.TempDir())
	for link, target := range map[string]string{"here": ".", "dangling": "../elsewhere/new", "loop": "loop"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	for path, want := range map[string]string{"here/a/b": "a/b", "dangling": "../elsewhere/new", "dangling/x": "../elsewhere/new/x", "loop": "loop"} {
		if got := Resolve(filepath.Join(dir, path)); got != filepath.Join(dir, want) {
			t.Errorf("%s resolves to %s, want %s", path, got, want)
		}
	}
}
