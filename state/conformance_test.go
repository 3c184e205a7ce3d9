package state

import (
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/walle/walle/internal/etcdtest"
)

// The tests in conformance*_test.go are what the store promises on either back end.

// common is the etcd of the tests that do it no harm, each under a prefix of its own.
var common struct {
	once   sync.Once
	server *etcdtest.Server
	err    error
}

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "12") // they mostly wait for leases; the command line may say otherwise
	m.Run()
	if common.server != nil {
		common.server.Close()
	}
}

func commonEtcd(t testing.TB) *etcdtest.Server {
	t.Helper()
	etcdtest.Need(t)
	common.once.Do(func() { common.server, common.err = etcdtest.Start() })
	must(t, common.err)
	return common.server
}

// A place is where a store is: its folder, and for etcd a URL and a prefix, on a line each.
type place string

func (p place) open() *Store {
	parts := strings.Split(string(p), "\n")
	if len(parts) == 1 {
		return Open(parts[0])
	}
	return OpenEtcd(parts[0], Etcd{Endpoints: parts[1:2], Prefix: parts[2], LeaseTTL: 6 * time.Second})
}

// atBoth runs a test on each back end.
func atBoth(t *testing.T, test func(t *testing.T, p place)) {
	if p, ok := childDir(); ok {
		name := map[bool]string{false: "files", true: "etcd"}[strings.Contains(p, "\n")]
		t.Run(name, func(t *testing.T) { test(t, place(p)) })
		return
	}
	t.Parallel()
	t.Run("files", func(t *testing.T) { test(t, place(filepath.Join(t.TempDir(), "new", "state"))) })
	t.Run("etcd", func(t *testing.T) {
		test(t, place(filepath.Join(t.TempDir(), "new", "state")+"\n"+commonEtcd(t).URL+"\n"+rand.Text()))
	})
}

func onBoth(t *testing.T, test func(t *testing.T, s *Store)) {
	atBoth(t, func(t *testing.T, p place) { test(t, p.open()) })
}

func putBytes(t testing.TB, s *Store, key, content string) {
	t.Helper()
	must(t, s.backend(key).Update(key, func([]byte, bool) ([]byte, error) { return append([]byte{}, content...), nil }))
}

func wantBytes(t testing.TB, s *Store, key, want string) {
	t.Helper()
	if got, err := s.backend(key).Read(key); string(got) != want || err != nil {
		t.Errorf("%s holds %.80q, %v; want %.80q", key, got, err, want)
	}
}

func wantGone(t testing.TB, s *Store, key string) {
	t.Helper()
	if _, err := Get[counter](s, key); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Get(%q): %v", key, err)
	}
}

func wantList(t testing.TB, s *Store, folder, want string) {
	t.Helper()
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

func create(t testing.TB, s *Store, keys ...string) {
	t.Helper()
	for _, key := range keys {
		must(t, Update(s, key, increment))
	}
}

func TestReadsCreateNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		wantGone(t, s, "jobs/a")
		wantList(t, s, "jobs", "")
		wantHeld(t, s, "job/a", false)
		copies, copiesErr := s.Quarantined()
		revision, revisionErr := s.Revision("jobs")
		must(t, errors.Join(copiesErr, revisionErr, s.Sync()))
		if len(copies) != 0 || revision == 0 {
			t.Errorf("got %v, %v", copies, revision)
		}
		wantList(t, s, "", "")
		if _, err := os.Stat(s.Dir()); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the store's folder: %v", err)
		}
	})
}

func TestBadNamesAreRefused(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		for _, key := range []string{"..", "../a", "jobs/../../a", "/a", "jobs//a", "jobs/", ".", "jobs/.a", "a\x00"} {
			_, getErr := Get[counter](s, key)
			_, listErr := s.List(key)
			_, revisionErr := s.Revision(key)
			_, holdErr := s.Hold(key)
			_, heldErr := s.Held(key)
			_, missingErr := s.Missing(key)
			for i, err := range []error{getErr, listErr, revisionErr, holdErr, heldErr, missingErr,
				Update(s, key, increment), Draft(s, key, counter{}), s.Sync(key), s.Delete(key), s.RemoveFolder(key)} {
				if err == nil || !strings.Contains(err.Error(), "not a valid name") {
					t.Errorf("%q, call %d: %v", key, i, err)
				}
			}
		}
		for _, key := range []string{"", "locks/a", "leases/a", "quarantine/a"} {
			if Update(s, key, increment) == nil || s.RemoveFolder(key) == nil {
				t.Errorf("changed %q", key)
			}
		}
		wantList(t, s, "", "")
		wantFiles(t, filepath.Join(s.Dir(), "..", ".."))
	})
}

func TestList(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		create(t, s, "jobs/b", "jobs/a-b", "jobs/a", "jobs/c/run", "jobs/c/1/run", "jobs/c-d", "jobs0", "jobs-old/a", "tick")
		hold(t, s, "job/a")
		for _, name := range []string{".a.tmp", ".a.json", "output.log"} {
			plant(t, filepath.Join(s.Dir(), "jobs", name), "")
		}
		wantList(t, s, "jobs", "a a-b b c/ c-d")
		wantList(t, s, "jobs/c", "1/ run")
		wantList(t, s, "", "jobs/ jobs-old/ jobs0 tick")
	})
}

func TestRevisions(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		changes := []struct {
			folder          string
			moves, aChanges bool
			do              func() error
		}{
			{"written", true, true, func() error { return Update(s, "written/a", increment) }},
			{"drafted", true, true, func() error { return Draft(s, "drafted/a", counter{N: 1}) }},
			{"added", true, false, func() error { return Update(s, "added/b", increment) }},
			{"deleted", true, false, func() error { return s.Delete("deleted/z") }},
			{"left", false, false, func() error { return Update(s, "left/a", func(*counter, bool) error { return Unchanged }) }},
		}
		known := func(folder string) (whole, a Revision) {
			await(t, "the revisions of "+folder, func() bool {
				entries, err := s.List(folder)
				must(t, err)
				whole, err = s.Revision(folder)
				must(t, err)
				a = entries[0].Revision
				return whole != 0 && a != 0
			})
			return whole, a
		}
		for _, c := range changes {
			create(t, s, c.folder+"/a", c.folder+"/z")
		}
		wholes, as := make([]Revision, len(changes)), make([]Revision, len(changes))
		for i, c := range changes {
			wholes[i], as[i] = known(c.folder)
			must(t, c.do())
		}
		for i, c := range changes {
			if whole, a := known(c.folder); (whole != wholes[i]) != c.moves || (a != as[i]) != c.aChanges {
				t.Errorf("%s: the folder went from %v to %v, and its first record from %v to %v", c.folder, wholes[i], whole, as[i], a)
			}
		}
		must(t, s.RemoveFolder("left"))
		if now, err := s.Revision("left"); err != nil || now == wholes[len(wholes)-1] {
			t.Errorf("a removed folder is still at %v, %v", now, err)
		}
	})
}

func TestRemoveFolder(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		create(t, s, "runs/a/1/run", "runs/a/1/deep/er", "runs/a/10/run", "runs/a/1-x", "runs/a/2")
		plant(t, filepath.Join(s.Dir(), "runs/a/1/output.log"), "")
		plant(t, filepath.Join(s.Dir(), "runs/a/3/output.log"), "")
		must(t, errors.Join(s.RemoveFolder("runs/a/1"), s.RemoveFolder("runs/a/2"), s.RemoveFolder("no/such")))
		wantList(t, s, "runs/a", "1-x 10/ 2 3/")
		wantGone(t, s, "runs/a/1/deep/er")
	})
}

func TestMissing(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		var keys []string
		for i := range 300 { // more than one transaction may ask
			keys = append(keys, fmt.Sprint("runs/a/", i, "/run"))
		}
		create(t, s, keys[0], keys[128], keys[299])
		putBytes(t, s, keys[1], "")
		if got, err := s.Missing(keys...); !slices.Equal(got, slices.Concat(keys[2:128], keys[129:299])) || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestPreloaded(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		create(t, s, "jobs/a", "jobs/a", "jobs/a-b", "jobs/c/1", "jobs/c/2", "jobs0", "inbox/a")
		putBytes(t, s, "jobs/bad", "junk")
		reader, err := s.Preloaded("jobs")
		must(t, err)
		reader, err = reader.Preloaded("inbox")
		must(t, err)
		create(t, s, "jobs0")
		for key, n := range map[string]int{"jobs/a": 2, "jobs/c/2": 1, "inbox/a": 1, "jobs0": 2} {
			wantCount(t, reader, key, n)
		}
		wantGone(t, reader, "jobs/b")
		wantList(t, reader, "jobs", "a a-b bad c/")
		wantList(t, reader, "jobs/c", "1 2")
		_, err = Get[counter](reader, "jobs/bad")
		if _, corrupt := errors.AsType[*CorruptError](err); !corrupt {
			t.Errorf("a corrupt record: %v", err)
		}
		create(t, s, "jobs/a")
		create(t, reader, "jobs/a") // an update never goes by what was preloaded
		wantCount(t, s, "jobs/a", 4)
	})
}
