package output

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadPart(t *testing.T) {
	long := strings.Repeat("h", headSize) + "tail"
	for name, c := range map[string]struct {
		log      string
		offset   int64
		finished bool
		want     string
		at       int64
		more     bool
	}{
		"up to the limit":           {"abcdef", 1, true, "bcde", 1, true},
		"past the end":              {"abc", 9, true, "", 3, false},
		"from the end":              {"abcdef", -2, true, "ef", 4, false},
		"from before the start":     {"abc", -9, true, "abc", 0, false},
		"the limit in a character":  {"ab€", 0, true, "ab", 0, true},
		"the start in a character":  {"€ab", -3, true, "ab", 3, false},
		"half a character so far":   {"a\xe2\x82", 0, false, "a", 0, false},
		"half a character for good": {"a\xe2\x82", 0, true, "a\xe2\x82", 0, false},
		"a live tail":               {long, headSize - 1, false, "h", headSize - 1, false},
		"a finished tail":           {long, headSize, true, "tail", headSize, false},
	} {
		path := filepath.Join(t.TempDir(), "log")
		if err := os.WriteFile(path, []byte(c.log), 0o600); err != nil {
			t.Fatal(err)
		}
		if p, err := ReadPart(path, c.offset, 4, c.finished); err != nil || string(p.Text) != c.want || p.Offset != c.at || p.More != c.more {
			t.Errorf("%s: %q at %d, more %v, %v", name, p.Text, p.Offset, p.More, err)
		}
	}
}
