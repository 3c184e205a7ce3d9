package output

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// noise never repeats, so a byte out of place shows.
var noise = sync.OnceValue(func() []byte {
	data := make([]byte, 15<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
})

func write(w io.Writer, data []byte) {
	for chunk := range slices.Chunk(data, 65537) {
		_, _ = w.Write(chunk)
	}
}

// capped is what a log of data should hold.
func capped(data []byte) []byte {
	if len(data) <= 10<<20 {
		return data
	}
	marker := fmt.Sprintf("\n[walle: %d bytes cut here]\n", len(data)-8<<20-tailSize)
	return slices.Concat(data[:8<<20], []byte(marker), data[len(data)-tailSize:])
}

func holds(path string, want []byte) bool {
	got, _ := os.ReadFile(path)
	return bytes.Equal(got, want) && len(got) <= 10<<20
}

func logPath(t testing.TB) string { return filepath.Join(t.TempDir(), "run", "output.log") }

func TestLogKeepsHeadAndTail(t *testing.T) {
	for _, size := range []int{1, maxSize, maxSize + 1, 15 << 20} {
		path, data := logPath(t), noise()[:size]
		l := NewLog(path)
		write(l, data)
		if err := l.Close(); err != nil || !holds(path, capped(data)) {
			t.Errorf("%d bytes: wrong content, or error %v", size, err)
		}
	}
}

func TestLogCarriesOn(t *testing.T) {
	path, written := logPath(t), 0
	for _, size := range []int{100, 9 << 20, 12 << 20, 12<<20 + 5} {
		l := NewLog(path)
		_, _ = l.Write(noise()[written:size])
		if err := l.Close(); err != nil || !holds(path, capped(noise()[:size])) {
			t.Fatalf("at %d bytes: wrong content, or error %v", size, err)
		}
		written = size
	}
}

func TestLogIsOnDiskBeforeClose(t *testing.T) {
	path := logPath(t)
	l := NewLog(path)
	defer l.Close()
	_, _ = l.Write(nil)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("before the first byte: %v", err)
	}
	write(l, noise()[:5])
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 || info.Size() != 5 {
		t.Fatalf("got %v, %v", info, err)
	}
	write(l, noise()[5:])
	for limit := time.Now().Add(time.Minute); !holds(path, capped(noise())); time.Sleep(300 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("the tail never reached the disk")
		}
	}
}

func TestLogFailsOnlyAtClose(t *testing.T) {
	l := NewLog(t.TempDir())
	if n, err := l.Write([]byte("text")); n != 4 || err != nil {
		t.Errorf("Write = %d, %v", n, err)
	}
	if err := l.Close(); err == nil || !strings.Contains(err.Error(), "is a directory") {
		t.Errorf("Close = %v", err)
	}
}

func TestConcurrentFloodTakesBoundedMemory(t *testing.T) {
	path, data := logPath(t), noise()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	l := NewLog(path)
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() { write(l, data) })
	}
	writers.Wait()
	l.Close()
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 4<<20 {
		t.Errorf("allocated %d bytes", used)
	}
	got, _ := os.ReadFile(path)
	if !bytes.HasPrefix(got[headSize:], cut{int64(4*len(data) - headSize - tailSize)}.marker()) {
		t.Errorf("the marker is %q", got[headSize:][:markerRoom])
	}
}

func TestFollow(t *testing.T) {
	data, note := noise(), []byte(cutNote)
	for _, tt := range []struct {
		name  string
		sizes []int // of the output, at each look
		want  []byte
	}{
		{"no log", []int{0}, nil},
		{"growing", []int{0, 10, 20}, data[:20]},
		{"already cut", []int{15 << 20}, capped(data)},
		{"cut meanwhile", []int{9 << 20, 12 << 20, 15 << 20},
			slices.Concat(data[:9<<20], note, cut{6<<20 - tailSize}.marker(), data[len(data)-tailSize:])},
		{"nothing missed", []int{maxSize, 11 << 20}, data[:11<<20]},
	} {
		path, written, sizes := logPath(t), 0, tt.sizes
		var got bytes.Buffer
		err := Follow(t.Context(), path, &got, func() bool {
			l := NewLog(path)
			defer l.Close()
			write(l, data[written:sizes[0]])
			written, sizes = sizes[0], sizes[1:]
			return len(sizes) == 0
		})
		if err != nil || !bytes.Equal(got.Bytes(), tt.want) {
			t.Errorf("%s: got %d bytes, want %d; error %v", tt.name, got.Len(), len(tt.want), err)
		}
	}
}

func TestFollowStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Follow(ctx, logPath(t), io.Discard, func() bool { return false }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
