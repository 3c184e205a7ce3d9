package recipefile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileOfUpTo1MiBIsSavedAndOpened(t *testing.T) {
	for size, fits := range map[int]bool{1 << 20: true, 1<<20 + 1: false} {
		dir, text := t.TempDir(), strings.Repeat("#", size)
		path := filepath.Join(dir, "a.yaml")
		saveErr := New(path, text).Save()
		must(t, os.WriteFile(path, []byte(text), 0o600))
		if _, openErr := Open(dir, path); (saveErr == nil) != fits || (openErr == nil) != fits {
			t.Errorf("with %d bytes, saving gives %v, and opening %v", size, saveErr, openErr)
		}
	}
}
