package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

type counter struct {
	N    int    `json:"n"`
	Note string `json:"note,omitempty"`
}

func increment(c *counter, _ bool) error {
	c.N++
	return nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCount(t testing.TB, s *Store, key string, want int) {
	t.Helper()
	if got, err := Get[counter](s, key); got.N != want || err != nil {
		t.Fatalf("%s is %d, %v; want %d", key, got.N, err, want)
	}
}

func plant(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func contentOf(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	var got []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got = append(got, path)
		}
		return err
	}))
	if !slices.Equal(got, want) {
		t.Errorf("files are %q, want %q", got, want)
	}
}

func TestReadsCreateNothing(t *testing.T) {
	s := Open(filepath.Join(t.TempDir(), "state"))
	if _, err := Get[counter](s, "jobs/a"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Get: %v", err)
	}
	entries, listErr := s.List("jobs")
	copies, copiesErr := s.Quarantined()
	held, heldErr := s.Held("job/a")
	revision, revisionErr := s.Revision("jobs")
	must(t, errors.Join(listErr, copiesErr, heldErr, revisionErr, s.Sync()))
	if len(entries) != 0 || len(copies) != 0 || held || revision == 0 {
		t.Errorf("got %v, %v, %v, %v", entries, copies, held, revision)
	}
	if _, err := os.Stat(s.Dir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the store's folder: %v", err)
	}
}

func TestLayout(t *testing.T) {
	top := filepath.Join(t.TempDir(), "top")
	s := Open(filepath.Join(top, "state"))
	for _, key := range []string{"outbox/a.1", "outbox/a.2", "runs/a/1/run", "runs/a/2/run"} {
		must(t, Update(s, key, increment))
	}
	must(t, Draft(s, "runs/b/1/run", counter{}))
	must(t, hold(t, s, "job/a").Reserve(100))
	wantFiles(t, s.Dir(), "leases/job/a.lock", "leases/job/a.spare", "locks/outbox/a.lock", "locks/runs/a.lock",
		"outbox/a.1.json", "outbox/a.2.json", "runs/a/1/run.json", "runs/a/2/run.json", "runs/b/1/run.json")
	must(t, filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode() != 0o600 && info.Mode() != fs.ModeDir|0o700 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestBadNamesAreRefused(t *testing.T) {
	top := t.TempDir()
	s := Open(filepath.Join(top, "state"))
	for _, key := range []string{"..", "../a", "jobs/../../a", "/a", "jobs//a", "jobs/", ".", "jobs/.a", "a\x00"} {
		_, getErr := Get[counter](s, key)
		_, listErr := s.List(key)
		_, revisionErr := s.Revision(key)
		_, holdErr := s.Hold(key)
		_, heldErr := s.Held(key)
		for i, err := range []error{getErr, listErr, revisionErr, holdErr, heldErr,
			Update(s, key, increment), Draft(s, key, counter{}), s.Sync(key), s.Delete(key)} {
			if err == nil || !strings.Contains(err.Error(), "not a valid name") {
				t.Errorf("%q, call %d: %v", key, i, err)
			}
		}
	}
	for _, key := range []string{"", "locks/a", "leases/a", "quarantine/a"} {
		if Update(s, key, increment) == nil {
			t.Errorf("wrote %q", key)
		}
	}
	wantFiles(t, top)
}

func TestList(t *testing.T) {
	s := Open(t.TempDir())
	for _, key := range []string{"jobs/b", "jobs/a-b", "jobs/a", "jobs/c/run", "tick"} {
		must(t, Update(s, key, increment))
	}
	for _, name := range []string{".a.tmp", ".a.json", "output.log"} {
		plant(t, filepath.Join(s.Dir(), "jobs", name), "")
	}
	for folder, want := range map[string]string{"jobs": "a a-b b c/", "": "jobs/ tick"} {
		entries, err := s.List(folder)
		must(t, err)
		var names []string
		for _, e := range entries {
			if e.Folder {
				e.Name += "/"
			}
			names = append(names, e.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("List(%q) = %s, want %s", folder, got, want)
		}
	}
}

func TestRevisions(t *testing.T) {
	t.Parallel()
	s := Open(t.TempDir())
	changes := map[string]func() error{
		"written": func() error { return Update(s, "written/a", increment) },
		"drafted": func() error { return Draft(s, "drafted/a", counter{N: 1}) },
		"added":   func() error { return Update(s, "added/b", increment) },
		"deleted": func() error { return s.Delete("deleted/a") },
	}
	revision := func(folder string) Revision {
		r, err := s.Revision(folder)
		must(t, err)
		return r
	}
	const settle = 2100 * time.Millisecond

	for folder := range changes {
		must(t, Update(s, folder+"/a", increment))
	}
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(s.files.Path("written/a"), link))
	time.Sleep(settle)
	record := Stamp(link)
	if entries, _ := s.List("written"); record == 0 || entries[0].Revision != record {
		t.Errorf("List gives %v, and Stamp %v", entries, record)
	}

	before := map[string]Revision{}
	for folder, change := range changes {
		before[folder] = revision(folder)
		must(t, change())
	}
	time.Sleep(settle)
	for folder, old := range before {
		if now := revision(folder); old == 0 || now == 0 || now == old || now != revision(folder) {
			t.Errorf("%s: the revision went from %v to %v", folder, old, now)
		}
	}
	if now := Stamp(link); now == 0 || now == record {
		t.Errorf("the record's stamp went from %v to %v", record, now)
	}
}

func benchmarkRecords(b *testing.B) *Store {
	s := Open(b.TempDir())
	for i := range 10_000 {
		must(b, Draft(s, fmt.Sprint("jobs/", i), counter{}))
	}
	return s
}

func BenchmarkList10000(b *testing.B) {
	s := benchmarkRecords(b)
	for b.Loop() {
		_, err := s.List("jobs")
		must(b, err)
	}
}

func BenchmarkStamp(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		Stamp("store.go")
	}
}

func BenchmarkUpdate(b *testing.B) {
	s := Open(b.TempDir())
	for b.Loop() {
		must(b, Update(s, "jobs/a", increment))
	}
}
