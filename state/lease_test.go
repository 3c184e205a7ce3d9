package state

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/walle/walle/state/internal/files"
	"github.com/walle/walle/state/internal/vfs"
)

func intercepted(dir string, before vfs.Intercepted) *Store {
	return &Store{files: files.Open(dir, before)}
}

func hold(t testing.TB, s *Store, name string) *Lease {
	t.Helper()
	l, err := s.Hold(name)
	must(t, err)
	t.Cleanup(func() { must(t, l.Release()) })
	return l
}

func wantHeld(t *testing.T, s *Store, name string, want bool) {
	t.Helper()
	if got, err := s.Held(name); got != want || err != nil {
		t.Errorf("Held(%q) = %v, %v; want %v", name, got, err, want)
	}
}

func TestTheNextLeaseTakesOverTheSpare(t *testing.T) {
	s := Open(t.TempDir())
	l := hold(t, s, "job/a")
	must(t, Publish(l, "jobs/a", func(*counter, bool) error { return l.Reserve(4096) }))
	wantFiles(t, s.Dir(), "jobs/a.json", "leases/job/a.lock", "leases/job/a.spare", "locks/jobs/a.lock")
	must(t, l.Release())
	wantFiles(t, filepath.Join(s.Dir(), "leases/job"), ".spare", "a.lock")
	must(t, hold(t, s, "job/b").Reserve(4096))
	wantFiles(t, filepath.Join(s.Dir(), "leases/job"), "a.lock", "b.lock", "b.spare")
}

func TestLeaseIsFencedWhenItsFileIsReplaced(t *testing.T) {
	s := Open(t.TempDir())
	stale := hold(t, s, "job/a")
	must(t, stale.Reserve(100))
	err := Publish(stale, "jobs/a", func(*counter, bool) error { return os.RemoveAll(filepath.Join(s.Dir(), "leases")) })
	if !errors.Is(err, ErrFenced) {
		t.Errorf("with the file deleted: %v", err)
	}
	must(t, hold(t, s, "job/a").Reserve(100))
	if err := Publish(stale, "jobs/a", increment); !errors.Is(err, ErrFenced) {
		t.Errorf("with a new holder: %v", err)
	}
	must(t, stale.Release())
	wantHeld(t, s, "job/a", true)
	wantFiles(t, s.Dir(), "leases/job/a.lock", "leases/job/a.spare", "locks/jobs/a.lock")
}

func TestProbesAreNotHolders(t *testing.T) {
	s := Open(t.TempDir())
	must(t, hold(t, s, "free").Release())
	var done atomic.Bool
	var probes sync.WaitGroup
	defer probes.Wait()
	defer done.Store(true)
	for range 2 {
		probes.Go(func() {
			for !done.Load() {
				wantHeld(t, s, "free", false)
				_, _ = s.Held("taken")
			}
		})
	}
	for range 500 {
		must(t, hold(t, s, "taken").Release())
	}
}

func TestReservingAgainTakesNoStep(t *testing.T) {
	steps := 0
	l := hold(t, intercepted(t.TempDir(), func(vfs.Step) error { steps++; return nil }), "a")
	for _, reserve := range []struct{ bytes, steps int }{{4096, 3}, {4096, 0}, {100, 0}, {8192, 1}} {
		steps = 0
		must(t, l.Reserve(int64(reserve.bytes)))
		if steps != reserve.steps {
			t.Errorf("Reserve(%d) took %d steps, want %d", reserve.bytes, steps, reserve.steps)
		}
	}
}

// BenchmarkRun makes the writes of one plain run, with and without a spare.
func BenchmarkRun(b *testing.B) {
	for name, reserve := range map[string]bool{"plain": false, "reserved": true} {
		b.Run(name, func(b *testing.B) {
			s := Open(b.TempDir())
			for b.Loop() {
				l, err := s.Hold("job/a")
				must(b, err)
				if reserve {
					must(b, l.Reserve(64<<10))
				}
				must(b, errors.Join(Publish(l, "jobs/a", increment), Publish(l, "jobs/a", increment), l.Release()))
			}
		})
	}
}
