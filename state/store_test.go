package state

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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

func await(t testing.TB, what string, met func() bool) {
	t.Helper()
	for began := time.Now(); !met(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > 30*time.Second {
			t.Fatal("gave up waiting for ", what)
		}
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

func TestStampFollowsLinks(t *testing.T) {
	t.Parallel()
	s := Open(t.TempDir())
	must(t, Update(s, "jobs/a", increment))
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(s.files.Path("jobs/a"), link))
	await(t, "a known stamp", func() bool { return Stamp(link) != 0 })
	if entries, _ := s.List("jobs"); entries[0].Revision != Stamp(link) {
		t.Errorf("List gives %v, and Stamp %v", entries, Stamp(link))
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
