package state

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/walle/walle/state/internal/vfs"
)

// A write takes one record from old to new, as observe describes them.
type write struct {
	name, key, old, new string
	setUp, do           func(s *Store, key string) error
}

func writes() []write {
	nothing := func(*Store, string) error { return nil }
	update := func(s *Store, key string) error { return Update(s, key, increment) }
	draft := func(s *Store, key string) error { return Draft(s, key, counter{N: 1}) }
	damage := func(s *Store, key string) error {
		return s.files.Update(key, func([]byte, bool) ([]byte, error) { return []byte("junk"), nil })
	}
	setAside := func(replacement *counter) func(*Store, string) error {
		return func(s *Store, key string) error {
			_, err := SetAside(s, key, replacement)
			return err
		}
	}
	toTwo := func(c *counter, _ bool) error { c.N = 2; return nil }
	set := func(s *Store, key string) error { return Update(s, key, toTwo) }
	return []write{
		{"create", "runs/a/1/run", "missing", "2", nothing, set},
		{"update", "jobs/a", "1", "2", update, set},
		{"update in a draft's folder", "runs/a/1/run", "missing", "2",
			func(s *Store, key string) error { return draft(s, key+"-other") }, set},
		{"delete", "jobs/a", "1", "missing", update, (*Store).Delete},
		{"set aside", "jobs/a", "corrupt", "2 and a copy", damage, setAside(&counter{N: 2})},
		{"set aside and delete", "jobs/a", "corrupt", "missing and a copy", damage, setAside(nil)},
		{"publish from the spare", "jobs/a", "1", "2", update, func(s *Store, key string) error {
			l, err := s.Hold("a")
			if err != nil {
				return err
			}
			defer func() { _ = l.Release() }()
			if err := l.Reserve(4096); err != nil {
				return err
			}
			return Publish(l, key, toTwo)
		}},
		{"draft and sync", "runs/a/1/run", "missing", "1", nothing, func(s *Store, key string) error {
			if err := draft(s, key); err != nil {
				return err
			}
			return s.Sync(key)
		}},
	}
}

// start sets up for the write, and returns a store that calls before at each
// later step. The earlier steps go to during.
func (w write) start(t *testing.T, top string, during, before vfs.Intercepted) *Store {
	dir := filepath.Join(top, "home", "state")
	must(t, w.setUp(intercepted(dir, during), w.key))
	return intercepted(dir, func(step vfs.Step) error {
		if strings.Contains(w.name, "spare") && strings.HasSuffix(step.Path, ".tmp") {
			return syscall.ENOSPC
		}
		return before(step)
	})
}

func (w write) observe(t *testing.T, top string) string {
	s := Open(filepath.Join(top, "home", "state"))
	c, err := Get[counter](s, w.key)
	if _, corrupt := errors.AsType[*CorruptError](err); corrupt {
		return "corrupt"
	}
	seen := "missing"
	if !errors.Is(err, fs.ErrNotExist) {
		must(t, err)
		seen = fmt.Sprint(c.N)
	}
	copies, err := s.Quarantined()
	must(t, err)
	for _, path := range copies {
		if contentOf(t, path) == "junk" {
			seen += " and a copy"
		}
	}
	return seen
}

func pass(vfs.Step) error { return nil }

func TestEveryStepCanFail(t *testing.T) {
	// A process that dies takes no later step, not even to tidy up.
	for mode, dies := range map[string]bool{"fails": false, "dies": true} {
		for _, w := range writes() {
			t.Run(w.name+" "+mode, func(t *testing.T) {
				t.Parallel()
				for n := 1; failStep(t, w, n, dies); n++ {
					t.Logf("step %d is safe", n)
				}
			})
		}
	}
}

// failStep reports whether the write has an nth step.
func failStep(t *testing.T, w write, n int, dies bool) bool {
	top, steps := t.TempDir(), 0
	s := w.start(t, top, pass, func(vfs.Step) error {
		if steps++; steps == n || dies && steps > n {
			return syscall.EIO
		}
		return nil
	})
	err := w.do(s, w.key)
	switch got := w.observe(t, top); {
	case err != nil && (!errors.Is(err, syscall.EIO) || !strings.Contains(err.Error(), top)):
		t.Errorf("step %d: the error lacks its cause or path: %v", n, err)
	case err != nil && strings.Contains(err.Error(), "intact") && got != w.old,
		err == nil && got != w.new,
		got != w.old && got != w.new:
		t.Errorf("step %d: the record is %s after: %v", n, got, err)
	}
	must(t, w.do(Open(s.Dir()), w.key))
	if got := w.observe(t, top); got != w.new {
		t.Errorf("step %d: a second try left %s, want %s", n, got, w.new)
	}
	return steps >= n
}

func TestAnUpdateTakesFiveSteps(t *testing.T) {
	var ops []vfs.Op
	s := intercepted(t.TempDir(), func(step vfs.Step) error {
		ops = append(ops, step.Op)
		return nil
	})
	must(t, Update(s, "jobs/a", increment))
	ops = nil
	must(t, Update(s, "jobs/b", increment))
	if want := []vfs.Op{vfs.Create, vfs.Write, vfs.Sync, vfs.Rename, vfs.SyncDir}; !slices.Equal(ops, want) {
		t.Errorf("got %v, want %v", ops, want)
	}
}
