package recipefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/walle/walle/internal/textfile"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func edited(t *testing.T, path string, value any) *File {
	t.Helper()
	f, err := Open(filepath.Dir(path), path)
	must(t, err)
	doc, err := f.At(1)
	must(t, err)
	must(t, doc.Overlay(Set(value, "a")))
	return f
}

func TestCreateNeverOverwrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job.yaml")
	must(t, Create(path, "From a crontab:\n\n  0 3 * * * x", Map{
		{"schedule", "0 3 * * *", ""}, {"run", "a\nb\n", ""}, {"breaker", Inline{Map{{"keep_probing", "1h", ""}}}, "Never given up on."},
	}))
	if err := Create(path, "", Map{{"run", "other", ""}}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
	wantFile(t, path, "# From a crontab:\n#\n#   0 3 * * * x\nschedule: \"0 3 * * *\"\nrun: |\n  a\n  b\n# Never given up on.\nbreaker: {keep_probing: 1h}\n")
}

func TestSaveKeepsTheModeAndTheLink(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "_real.yaml"), filepath.Join(dir, "job.yaml")
	must(t, errors.Join(os.WriteFile(target, []byte("a: 1\n"), 0o600), os.Chmod(target, 0o640), os.Symlink("_real.yaml", link)))
	must(t, edited(t, link, 2).Save())
	wantFile(t, target, "a: 2\n")
	info, err := os.Stat(target)
	must(t, err)
	if entries, _ := os.ReadDir(dir); info.Mode() != 0o640 || len(entries) != 2 || entries[1].Type() != fs.ModeSymlink {
		t.Errorf("the mode is %v, and the folder has %v", info.Mode(), entries)
	}
}

func TestAChangedFileIsAConflict(t *testing.T) {
	path := filepath.Join(t.TempDir(), "job.yaml")
	must(t, os.WriteFile(path, []byte("a: 0\n"), 0o600))
	var saves sync.WaitGroup
	var won atomic.Int32
	files := []*File{edited(t, path, 1), edited(t, path, 2), edited(t, path, 3)}
	for _, f := range files {
		saves.Go(func() {
			if err := f.Save(); err == nil {
				won.Add(1)
				wantFile(t, path, f.Text())
			} else if !errors.Is(err, ErrConflict) {
				t.Error(err)
			}
		})
	}
	if saves.Wait(); won.Load() != 1 {
		t.Errorf("%d saves of one version succeeded", won.Load())
	}
	f := edited(t, path, 4)
	must(t, os.Remove(path))
	if err := f.Save(); !errors.Is(err, ErrConflict) {
		t.Errorf("saving a deleted file gave %v", err)
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "other.yaml")
	in := func(name string) string { return filepath.Join(dir, name) }
	must(t, errors.Join(os.WriteFile(outside, []byte("a: 1\n"), 0o600), os.Symlink(outside, in("link.yaml")),
		os.WriteFile(in("wide.yaml"), []byte("a\x00:\x00"), 0o600), os.WriteFile(in("huge.yaml"), make([]byte, 1<<20+1), 0o600),
		os.WriteFile(in("fixed.yaml"), []byte("a: 1\n"), 0o400), os.WriteFile(in("small.yaml"), []byte("a: 1\n"), 0o600)))
	open := func(name string) error {
		_, err := Open(dir, in(name))
		return err
	}
	for want, err := range map[string]error{
		"outside the recipe folder": open("link.yaml"),
		"is not UTF-8":              open("wide.yaml"),
		"it is larger than 1 MiB":   open("huge.yaml"),
		"is read-only":              edited(t, in("fixed.yaml"), 2).Save(),
		"larger than 1 MiB":         edited(t, in("small.yaml"), strings.Repeat("x", textfile.MaxBytes)).Save(),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
