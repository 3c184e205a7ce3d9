package matrix

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/walle/walle/cmd/internal/ops/resilience/lab"
)

// A crash is one fault at one durable step of the story.
type crash struct {
	chapter
	before *lab.Lab // as the story stood when the chapter began
	n      int      // the step's number in its chapter
	fault  lab.Fault
}

func crashSweep(t *trial) {
	var crashes []crash
	t.Recipes(storyRecipes)
	for _, c := range story() {
		t.Switch("outage", c.outage)
		t.ExpectInvariants()
		before := t.Fork("before-" + c.name)
		t.Check(before.Err())
		t.Inject(lab.None, 0)
		t.Tick(c.at)
		steps := t.Steps()
		t.Expect(len(steps) > 0, "the store counted no durable step in the tick %q", c.name)
		for i := range steps {
			crashes = append(crashes, crash{c, before, i + 1, lab.Kill}, crash{c, before, i + 1, lab.Fail})
		}
		t.crashPoints += len(steps)
	}
	if expectWholeStory(t.Lab); t.Err() == nil {
		t.Check(replayAll(crashes, t.progress))
	}
}

// replayAll stops at the first failure. Replays mostly wait for the disk, so
// there are more of them at a time than there are processors.
func replayAll(crashes []crash, progress func(string)) error {
	var (
		next, done atomic.Int64
		failure    atomic.Pointer[error]
		workers    sync.WaitGroup
	)
	total := int64(len(crashes))
	for range min(4*runtime.GOMAXPROCS(0), 32) {
		workers.Go(func() {
			for i := next.Add(1); i <= total && failure.Load() == nil; i = next.Add(1) {
				if err := crashes[i-1].replay(); err != nil {
					failure.CompareAndSwap(nil, &err)
				} else if n := done.Add(1); n%50 == 0 {
					progress(fmt.Sprintf("crash_sweep: %d of %d replays", n, total))
				}
			}
		})
	}
	if workers.Wait(); failure.Load() != nil {
		return *failure.Load()
	}
	return nil
}

func (c crash) replay() error {
	name := fmt.Sprintf("%s-at-%d", c.fault, c.n)
	l := c.before.Fork(name)
	l.Inject(c.fault, c.n)
	l.Start(c.at, "tick").Wait(-1, 0, 1) // killed, unharmed, or unable to record its work
	l.Settle()
	step := "never reached"
	if steps := l.Steps(); c.n <= len(steps) {
		step = steps[c.n-1]
	} else {
		l.Expect(false, "the replay took only %d steps", len(steps))
	}
	l.Mend()
	l.ExpectInvariants()

	c.resume(l)
	l.Close()
	if l.Remove(); l.Err() != nil {
		return fmt.Errorf("before-%s/%s (%s): %w", c.name, name, step, l.Err())
	}
	return nil
}
