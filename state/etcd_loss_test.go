package state

import (
	"errors"
	"runtime"
	"strings"
	"testing"
	"time"
)

// Only a write names a folder's marker, and only a lease's requests its key.
const aWrite, aLease = "/folders/", "/leases/job/a"

func TestUpdateWhoseAnswerIsLostAppliesOnce(t *testing.T) {
	add := func(s *Store) error { return Update(s, "jobs/a", increment) }
	remove := func(s *Store) error { return s.Delete("jobs/a") }
	type steps = []func(*Store) error
	for name, c := range map[string]struct {
		before steps
		ours   func(*Store) error
		after  steps // between its being carried out and its being sent again
		want   int   // 0 for no record
	}{
		"created":                  {nil, add, nil, 1},
		"changed":                  {steps{add}, add, nil, 2},
		"followed":                 {steps{add}, add, steps{add, add}, 4},
		"created and deleted":      {nil, add, steps{remove}, 0},
		"changed and deleted":      {steps{add}, add, steps{remove}, 0},
		"changed and made afresh":  {steps{add}, add, steps{remove, add}, 1},
		"deleted and made afresh":  {steps{add}, remove, steps{add}, 1},
		"drafted and then changed": {nil, func(s *Store) error { return Draft(s, "jobs/a", counter{N: 5}) }, steps{add}, 6},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProxy(t)
			take := func(all steps) {
				for _, step := range all {
					if err := step(p.direct); err != nil {
						t.Error(err)
					}
				}
			}
			take(c.before)
			p.catch(t, aWrite, func(deliver func()) { deliver(); take(c.after) })
			if must(t, c.ours(p.store)); c.want == 0 {
				wantGone(t, p.direct, "jobs/a")
			} else {
				wantCount(t, p.direct, "jobs/a", c.want)
			}
		})
	}
}

func TestUpdateThatWasLostAndOvertakenIsTriedAgain(t *testing.T) {
	p := newProxy(t)
	p.catch(t, aWrite, func(func()) { create(t, p.direct, "jobs/a") })
	create(t, p.store, "jobs/a")
	wantCount(t, p.direct, "jobs/a", 2)
}

func TestUpdateThatArrivesLateChangesNothing(t *testing.T) {
	p := newProxy(t)
	deliver := p.delay(t, aWrite)
	create(t, p.store, "jobs/a")
	must(t, p.direct.Delete("jobs/a"))
	deliver()
	wantGone(t, p.direct, "jobs/a")
}

func TestPublishWhoseAnswerIsLostIsNotTakenForFenced(t *testing.T) {
	p := newProxy(t)
	l := hold(t, p.store, "job/a")
	p.catch(t, aWrite, func(deliver func()) { deliver(); must(t, l.Release()) })
	must(t, Publish(l, "jobs/a", increment))
	wantCount(t, p.direct, "jobs/a", 1)
}

func TestHoldAndReleaseWhoseAnswersAreLost(t *testing.T) {
	p := newProxy(t)
	p.catch(t, aLease, func(deliver func()) { deliver() })
	l := hold(t, p.store, "job/a")
	must(t, Publish(l, "jobs/a", increment))

	p.catch(t, aLease, func(deliver func()) { deliver(); hold(t, p.direct, "job/a") })
	must(t, l.Release())
	wantHeld(t, p.direct, "job/a", true)
}

func TestHoldThatArrivesLateIsUndone(t *testing.T) {
	p := newProxy(t)
	other := hold(t, p.store, "job/other")
	deliver := p.delay(t, aLease)
	must(t, hold(t, p.store, "job/a").Release())
	deliver()
	if awaitFree(t, p.direct, "job/a"); isLost(other) {
		t.Error("it took the loss of the process's other lease")
	}
}

func TestLostComesBeforeExpiry(t *testing.T) {
	p := newProxy(t)
	l := hold(t, p.store, "job/a")
	p.dark.Store(true)
	<-l.Lost()
	wantHeld(t, p.direct, "job/a", true)
	awaitFree(t, p.direct, "job/a")
	if open := p.conns.Load(); open > 2 {
		t.Errorf("%d connections into the black hole are open", open)
	}

	next := hold(t, p.direct, "job/a")
	p.dark.Store(false)
	await(t, "the way back", func() bool { _, err := p.store.Held("job/a"); return err == nil })
	wantFenced(t, l)
	must(t, errors.Join(l.Release(), Publish(next, "jobs/a", increment)))
	if wantCount(t, p.store, "jobs/a", 1); isLost(hold(t, p.store, "job/b")) {
		t.Error("a new lease is lost too")
	}
}

func TestLeaseOutlivesItsTTLPastASilentMember(t *testing.T) {
	p := newProxy(t)
	s := OpenEtcd(t.TempDir(), Etcd{Endpoints: []string{p.url, p.target + "/"}, Prefix: t.Name(), LeaseTTL: shortTTL})
	l := hold(t, s, "job/a")
	p.dark.Store(true)
	select {
	case <-l.Lost():
		t.Error("it was lost")
	case <-time.After(shortTTL + time.Second):
	}
	must(t, Publish(l, "jobs/a", increment))
}

func TestStoreThatHoldsNothingFallsQuiet(t *testing.T) {
	p := newProxy(t)
	must(t, hold(t, p.store, "job/a").Release())
	before := p.calls.Load()
	if time.Sleep(shortTTL / 2); p.calls.Load() > before+1 {
		t.Errorf("it made %d more requests", p.calls.Load()-before)
	}
	must(t, Publish(hold(t, p.store, "job/a"), "jobs/a", increment))
}

func TestHoldsLeaveNoGoroutines(t *testing.T) {
	s := OpenEtcd(t.TempDir(), Etcd{Endpoints: []string{commonEtcd(t).URL}, Prefix: t.Name()})
	hold(t, s, "job/held")
	before := runtime.NumGoroutine()
	for range 50 {
		_, _ = s.Hold("job/held")
		must(t, hold(t, s, "job/a").Release())
	}
	await(t, "goroutines to end", func() bool { return runtime.NumGoroutine() < before+10 })
}

func TestHoldAfterTheSessionExpiredUnseen(t *testing.T) {
	server := ownEtcd(t)
	s := OpenEtcd(t.TempDir(), Etcd{Endpoints: []string{server.URL}, LeaseTTL: time.Hour})
	slept := hold(t, s, "job/a")
	listed := strings.Fields(ctl(t, server, "lease", "list"))
	ctl(t, server, "lease", "revoke", listed[len(listed)-1])
	if isLost(hold(t, s, "job/b")) || !isLost(slept) {
		t.Error("the new lease should stand, and the old one be lost")
	}
	wantFenced(t, slept)
}
