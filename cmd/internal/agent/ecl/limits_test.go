package ecl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnEnvelopeHasUpTo1MiB(t *testing.T) {
	file, envelope := filepath.Join(t.TempDir(), "r.envelope.json"), must(Envelope(sample(), "r.md", nil))
	read := func(size int) error {
		if err := os.WriteFile(file, append(envelope, strings.Repeat(" ", size-len(envelope))...), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := readSeal(file)
		return err
	}
	if fits, over := read(1<<20), read(1<<20+1); fits != nil || !strings.Contains(fmt.Sprint(over), "over 1 MiB") {
		t.Errorf("1 MiB gives %v, and a byte more %v", fits, over)
	}
}
