package live

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/walle/walle/state"
)

const id = "job.12"

type world struct {
	*Supervisor
	t   *testing.T
	now time.Time
}

func newWorld(t *testing.T) *world {
	w := &world{New(state.Open(t.TempDir())), t, time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)}
	w.Now = func() time.Time { return w.now }
	return w
}

func (w *world) pass(d time.Duration) { w.now = w.now.Add(d) }

func (w *world) open(id string) *Session {
	w.t.Helper()
	s, err := w.Open(id)
	w.is(err, nil)
	return s
}

func (w *world) send(kind Kind, text string) error {
	return w.Send(id, Command{Kind: kind, Text: text})
}

func (w *world) is(err, want error) {
	w.t.Helper()
	if !errors.Is(err, want) {
		w.t.Fatalf("got error %v, want %v", err, want)
	}
}

func (w *world) equal(got, want any) {
	w.t.Helper()
	if !reflect.DeepEqual(got, want) {
		w.t.Errorf("got %+v, want %+v", got, want)
	}
}

func (w *world) shows(want Status) {
	w.t.Helper()
	got, err := w.Status(id)
	w.is(err, nil)
	w.equal(got, want)
}

func (w *world) beats(s *Session, want Status) {
	w.t.Helper()
	got, err := s.Beat()
	w.is(err, nil)
	w.equal(got, want)
}

func (w *world) takes(s *Session, kind Kind, want ...string) {
	w.t.Helper()
	got, err := s.Take(kind)
	w.is(err, nil)
	w.equal(got, want)
}

func (w *world) files(pattern string) []string {
	found, _ := filepath.Glob(filepath.Join(w.store.Dir(), pattern))
	return found
}

func TestFlags(t *testing.T) {
	w := newWorld(t)
	w.shows(Status{})
	w.is(w.send(Pause, ""), ErrNotLive)
	s := w.open(id)
	for _, step := range []struct {
		kind Kind
		want Status
	}{
		{Pause, Status{Live: true, Paused: true}},
		{Resume, Status{Live: true}},
		{Pause, Status{Live: true, Paused: true}},
		{Cancel, Status{Live: true, Cancelled: true}},
		{Pause, Status{Live: true, Cancelled: true}},
		{Resume, Status{Live: true, Cancelled: true}},
	} {
		w.is(w.send(step.kind, ""), nil)
		w.beats(s, step.want)
	}
	w.is(s.Close(), nil)
	w.is(s.Close(), nil)
	_, err := s.Beat()
	w.is(err, state.ErrFenced)
	w.shows(Status{})
	w.equal(len(w.files("live/*")), 0)
}

func TestQueueIsBounded(t *testing.T) {
	w := newWorld(t)
	s := w.open(id)
	longest := strings.Repeat("x", 8192)
	w.is(w.send(Steer, longest+"x"), ErrTooLong)
	w.is(w.send(FollowUp, longest), nil)
	var texts []string
	for i := range 31 {
		texts = append(texts, fmt.Sprint(i))
		w.is(w.send(Steer, texts[i]), nil)
	}
	w.is(w.send(FollowUp, "more"), ErrQueueFull)
	w.is(w.send(Cancel, ""), nil)
	w.shows(Status{Live: true, Cancelled: true, Queued: 32})
	w.takes(s, Steer, texts...)
	w.takes(s, Steer)
	w.takes(s, FollowUp, longest)
}

func TestBadInput(t *testing.T) {
	w := newWorld(t)
	w.open(id)
	_, empty := w.Open("")
	_, nested := w.Open("../jobs/a")
	for i, err := range []error{empty, nested, w.send(Steer, " "), w.send("stop", "x")} {
		if err == nil {
			t.Errorf("case %d passed", i)
		}
	}
	w.shows(Status{Live: true})
}

func TestQuietSessionSeldomWrites(t *testing.T) {
	w := newWorld(t)
	s := w.open(id)
	w.is(w.send(FollowUp, "later"), nil)
	var writes []int
	for second := 1; second <= 35; second++ {
		before, err := os.Stat(w.files("live/*")[0])
		w.is(err, nil)
		w.pass(time.Second)
		w.beats(s, Status{Live: true, Queued: 1})
		w.takes(s, Steer)
		if after, _ := os.Stat(w.files("live/*")[0]); !os.SameFile(before, after) {
			writes = append(writes, second)
		}
	}
	w.equal(writes, []int{10, 20, 30})
}

func TestTakeOver(t *testing.T) {
	for _, direction := range []time.Duration{1, -1} {
		w := newWorld(t)
		old := w.open(id)
		w.is(w.send(Steer, "kept"), nil)
		w.pass(direction * 29 * time.Second)
		_, err := w.Open(id)
		w.is(err, state.ErrHeld)

		w.pass(direction * time.Second)
		w.shows(Status{Queued: 1})
		w.is(w.send(Cancel, ""), ErrNotLive)
		successor := w.open(id)
		_, err = old.Beat()
		w.is(err, state.ErrFenced)
		_, err = old.Take(Steer)
		w.is(err, state.ErrFenced)
		w.is(old.Close(), nil)
		w.takes(successor, Steer, "kept")
	}
}

func TestWorkerSurvivesSleep(t *testing.T) {
	w := newWorld(t)
	s := w.open(id)
	for night := range 2 {
		w.pass(8 * time.Hour)
		w.open(fmt.Sprint("early.", night))
		w.open(fmt.Sprint("earlier.", night))
		w.beats(s, Status{Live: true})
	}
}

func TestNothingPilesUp(t *testing.T) {
	w := newWorld(t)
	for i := range 40 {
		w.open(fmt.Sprintf("task%d.1", i))
		w.pass(time.Minute)
	}
	w.equal(len(w.files("live/*")), 2)
	if n := len(w.files("locks/live/*")); n > locks {
		t.Errorf("%d lock files", n)
	}
}

func TestCorruptRecordsAreSetAside(t *testing.T) {
	w := newWorld(t)
	w.open(id)
	w.open("other.1")
	for _, file := range w.files("live/*") {
		w.is(os.WriteFile(file, nil, 0o600), nil)
	}
	if _, err := w.Status(id); err == nil {
		t.Error("a corrupt record was taken as empty")
	}
	w.beats(w.open(id), Status{Live: true})
	kept, err := w.store.Quarantined()
	w.is(err, nil)
	w.equal(len(kept), 2)
}

func TestOneOfManyOpens(t *testing.T) {
	w := newWorld(t)
	var opened atomic.Int32
	var workers sync.WaitGroup
	for range 8 {
		workers.Go(func() {
			if _, err := w.Open(id); err == nil {
				opened.Add(1)
			}
		})
	}
	workers.Wait()
	w.equal(opened.Load(), int32(1))
}

func TestEachTextIsTakenOnce(t *testing.T) {
	w := newWorld(t)
	s := w.open(id)
	want, taken := strings.Split("abcdefgh", ""), make([][]string, 8)
	var senders sync.WaitGroup
	for i, text := range want {
		senders.Go(func() {
			err := w.send(Steer, text)
			if err == nil {
				taken[i], err = s.Take(Steer)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	senders.Wait()
	w.equal(slices.Sorted(slices.Values(slices.Concat(taken...))), want)
}

func TestInherit(t *testing.T) {
	w := newWorld(t)
	w.open(id)
	w.is(w.send(Pause, ""), nil)
	w.is(w.send(Steer, "do not deploy"), nil)

	heir := w.open("heir.2")
	w.is(heir.Inherit(id), nil)
	w.beats(heir, Status{Live: true, Paused: true, Queued: 1})
	w.takes(heir, Steer, "do not deploy")
	w.shows(Status{})
	w.is(heir.Inherit("nobody.1"), nil)
}
