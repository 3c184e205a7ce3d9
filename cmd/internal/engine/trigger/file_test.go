package trigger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/walle/walle/spec"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.WriteFile(path, []byte(text), 0o600))
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func seeFile(t *testing.T, w spec.Watch) Sight {
	t.Helper()
	sight, err := Look(t.Context(), spec.Trigger{File: &w})
	check(t, err)
	return sight
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want one with %q", err, words)
	}
}

func TestSearch(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	for _, c := range []struct {
		text, contains, regex, match string
		holds                        bool
	}{
		{text: "cost (a.b)", contains: "(a.b)", match: "(a.b)", holds: true},
		{text: "axb", contains: "a.b"},
		{text: "v1.2 v3.4", regex: `v\d\.\d`, match: "v1.2", holds: true},
		{text: "start\ndone\n", regex: "^done$", match: "done", holds: true},
		{text: "not done\n", regex: "^done$"},
		{text: "", regex: `\A\z`, holds: true},
		{text: strings.Repeat("€", 500), regex: ".+", match: strings.Repeat("€", 341), holds: true},
	} {
		write(t, path, c.text)
		size := int64(len(c.text))
		want := Sight{Holds: c.holds, Detail: Detail{path, size, digest(c.text), c.match}}
		for _, limit := range []int64{size, math.MaxInt64} {
			if got := seeFile(t, spec.Watch{Target: path, Contains: c.contains, Regex: c.regex, MaxBytes: limit}); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	}
}

func TestMissingFileDoesNotHold(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "file", "")
	check(t, os.Symlink("absent", "dangling"))
	for _, path := range []string{"absent", "file/below", "dangling"} {
		for _, w := range []spec.Watch{{Target: path}, {Target: path, Changed: true}, {Target: path, Regex: ".*"}} {
			if got := seeFile(t, w); got != (Sight{Detail: Detail{Target: path}}) {
				t.Errorf("%+v gave %+v", w, got)
			}
		}
	}
}

func TestFlagIsMarkedByIdentity(t *testing.T) {
	w := spec.Watch{Target: filepath.Join(t.TempDir(), "flag")}
	write(t, w.Target, "")
	first := seeFile(t, w)
	time.Sleep(20 * time.Millisecond) // file times move in steps
	write(t, w.Target, "more")
	if got := seeFile(t, w); !got.Holds || got.Mark != first.Mark || got.Detail.Size != 4 {
		t.Errorf("a write turned %+v into %+v", first, got)
	}
	check(t, os.Remove(w.Target))
	write(t, w.Target, "")
	if got := seeFile(t, w); !got.Holds || got.Mark == first.Mark {
		t.Errorf("a new flag gave %+v again", got)
	}
}

func TestChangedFileOfAnySize(t *testing.T) {
	w := spec.Watch{Target: filepath.Join(t.TempDir(), "data"), Changed: true, MaxBytes: 1}
	for _, text := range []string{"", "one", strings.Repeat("x", 100_000)} {
		write(t, w.Target, text)
		want := Sight{true, digest(text), Detail{w.Target, int64(len(text)), digest(text), ""}}
		if got := seeFile(t, w); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Look(ctx, spec.Trigger{File: &w}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled look gave %v", err)
	}
}

func TestChangedFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	w := spec.Watch{Target: ".", Changed: true}
	seen := map[string]bool{}
	for i, change := range []func(){
		func() {},
		func() { write(t, "a", "x") },
		func() { check(t, os.Rename("a", "b")) },
		func() { check(t, os.Chtimes("b", time.Time{}, time.Unix(1, 0))) },
		func() { write(t, "b", "xy"); check(t, os.Chtimes("b", time.Time{}, time.Unix(1, 0))) },
		func() { check(t, syscall.Mkfifo("fifo", 0o600)) },
	} {
		change()
		got := seeFile(t, w)
		if !got.Holds || seen[got.Mark] || got != seeFile(t, w) {
			t.Errorf("change %d gave %+v", i, got)
		}
		seen[got.Mark] = true
	}
}

func TestFileErrors(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "big", "12345")
	check(t, syscall.Mkfifo("fifo", 0o600))
	check(t, os.WriteFile("shut", nil, 0))
	cases := map[*spec.Watch]string{
		{Target: "big", Contains: "1", MaxBytes: 4}: "cannot watch big: it is larger than 4 bytes; raise max_bytes",
		{Target: "big", Regex: "("}:                 "correct the trigger's regex",
		{Target: "fifo", Changed: true}:             "name a regular file",
		{Target: "fifo", Contains: "x"}:             "name a regular file",
		{Target: ".", Contains: "x"}:                "it is a folder",
	}
	if os.Geteuid() != 0 {
		cases[&spec.Watch{Target: "shut", Changed: true}] = "permission denied; let this user read it"
	}
	for w, want := range cases {
		_, err := Look(t.Context(), spec.Trigger{File: w})
		wantError(t, err, want)
	}
	if !seeFile(t, spec.Watch{Target: "fifo"}).Holds {
		t.Error("a FIFO does not exist")
	}
	_, err := Look(t.Context(), spec.Trigger{Webhook: &spec.Webhook{}})
	wantError(t, err, "no file or page")
}
