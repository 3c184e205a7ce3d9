package output

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/walle/walle/cmd/internal/engine/mask"
)

func TestTail(t *testing.T) {
	for _, tt := range []struct{ name, text, want string }{
		{"nothing", "", ""},
		{"last ten", "0\n1\n2\n3\n4\n\n5\n6\n \n7\n8\n9\n  10", "1\n2\n3\n4\n5\n6\n7\n8\n9\n  10"},
		{"escapes", "\x1b[1;31mred\x1b(B\x1b[m \x1b]8;;http://x\x1b\\link\x1b]0;title\a!\x1b[", "red link!"},
		{"controls", "a\x00\b\x7f\u009b\u202eb\tc", "ab c"},
		{"bad UTF-8", "caf\xe9 é", "caf\ufffd é"},
		{"progress", "10%\r50%\r100%\r\x1b[K\r\ndone\r\n", "100%\ndone"},
		{"long line", strings.Repeat("é", 100_000), "…" + strings.Repeat("é", 498)},
		{"long progress", "error\n" + strings.Repeat("working\r", 30_000) + "end", "error\nend"},
		{"many blank lines", "error" + strings.Repeat("\n \n", 60_000), "error"},
	} {
		for _, size := range []int{1, 1 << 20} {
			var tail Tail
			for chunk := range slices.Chunk([]byte(tt.text), size) {
				_, _ = tail.Write(chunk)
			}
			if got := tail.String(); got != tt.want {
				t.Errorf("%s, in writes of %d: got %q, want %q", tt.name, size, got, tt.want)
			}
		}
	}
}

func say(w io.Writer, text string) { _, _ = io.WriteString(w, text) }

func TestCaptureMasksEachStream(t *testing.T) {
	var both strings.Builder
	c := NewCapture(mask.New([]string{"hunter2"}), &both, &both)
	say(c.Stderr(), "bad hun")
	say(c.Stdout(), "[out]")
	say(c.Stderr(), "ter2 hunt")
	if tail := c.Close(); tail != "bad *** hunt" || both.String() != "bad [out]*** hunt" {
		t.Errorf("tail %q, output %q", tail, &both)
	}
}

func TestCaptureFallsBackToStdout(t *testing.T) {
	c := NewCapture(nil, (*os.File)(nil), nil) // a nil file fails every write
	say(c.Stdout(), "out\n")
	say(c.Stderr(), "\n")
	if tail := c.Close(); tail != "out" {
		t.Errorf("tail %q", tail)
	}
}

func TestCaptureMasksASecretThatColoursSplit(t *testing.T) {
	c := NewCapture(mask.New([]string{"hunter2"}), nil, nil)
	say(c.Stdout(), "\x1b[31mhunt\x1b[mer2")
	if tail := c.Close(); tail != "***" {
		t.Errorf("tail %q", tail)
	}
}

func BenchmarkCaptureToLog(b *testing.B) {
	text := bytes.Repeat([]byte("2027-01-04 fetched the page and stored 120 items\n"), 1300)
	l := NewLog(logPath(b))
	defer l.Close()
	c := NewCapture(mask.New([]string{"fake-7Qx91abc", "hunter2"}), l, l)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, _ = c.Stdout().Write(text)
	}
}
