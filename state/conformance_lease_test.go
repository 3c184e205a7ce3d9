package state

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
)

func wantFenced(t *testing.T, l *Lease) {
	t.Helper()
	if err := Publish(l, "jobs/a", increment); !errors.Is(err, ErrFenced) {
		t.Errorf("a late Publish: %v", err)
	}
}

func isLost(l *Lease) bool {
	select {
	case <-l.Lost():
		return true
	default:
		return false
	}
}

func TestLease(t *testing.T) {
	atBoth(t, func(t *testing.T, p place) {
		s, other := p.open(), p.open()
		l := hold(t, s, "job/a")
		for _, asker := range []*Store{s, other} {
			wantHeld(t, asker, "job/a", true)
			wantHeld(t, asker, "job/b", false)
			if _, err := asker.Hold("job/a"); !errors.Is(err, ErrHeld) {
				t.Errorf("a second Hold: %v", err)
			}
		}
		must(t, errors.Join(l.Reserve(4096), Publish(l, "jobs/a", increment)))
		if isLost(l) {
			t.Error("it was lost")
		}

		must(t, l.Release())
		wantHeld(t, other, "job/a", false)
		wantFenced(t, l)
		hold(t, s, "job/a")
		wantFenced(t, l)
		must(t, l.Release())
		wantHeld(t, other, "job/a", true)
		wantCount(t, s, "jobs/a", 1)
	})
}

func TestLeaseThatEndsDuringAChangeIsFenced(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		l := hold(t, s, "job/a")
		if err := Publish(l, "jobs/a", func(*counter, bool) error { return l.Release() }); !errors.Is(err, ErrFenced) {
			t.Errorf("Publish: %v", err)
		}
		wantGone(t, s, "jobs/a")
	})
}

func TestOneOfManyTakesALease(t *testing.T) {
	atBoth(t, func(t *testing.T, p place) {
		stores := []*Store{p.open(), p.open(), p.open()}
		for round := range 10 {
			var holders atomic.Int32
			var racing sync.WaitGroup
			for i := range 6 {
				racing.Go(func() {
					if l, err := stores[i%len(stores)].Hold(fmt.Sprint("job/", round)); err == nil {
						holders.Add(1)
						t.Cleanup(func() { must(t, l.Release()) })
					} else if !errors.Is(err, ErrHeld) {
						t.Error(err)
					}
				})
			}
			if racing.Wait(); holders.Load() != 1 {
				t.Errorf("it had %d holders", holders.Load())
			}
		}
	})
}

func TestRacingProcessesLoseNoUpdate(t *testing.T) {
	const processes, each = 6, 25
	atBoth(t, func(t *testing.T, p place) {
		if _, ok := childDir(); ok {
			for s, i := p.open(), 0; i < each; i++ {
				create(t, s, "jobs/a")
				_, err := Get[counter](s, "jobs/a")
				must(t, err)
			}
			return
		}
		var racing sync.WaitGroup
		for range processes {
			racing.Go(func() {
				if out, err := child(t, string(p)).CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, out)
				}
			})
		}
		racing.Wait()
		wantCount(t, p.open(), "jobs/a", processes*each)
	})
}

func TestLeaseEndsWithItsHolderAndIsNotInherited(t *testing.T) {
	atBoth(t, func(t *testing.T, p place) {
		s := p.open()
		if _, ok := childDir(); ok {
			hold(t, s, "job/a")
			job := exec.Command("/bin/sh", "-c", "echo started; read line")
			job.Stdin, job.Stdout = os.Stdin, os.Stdout
			must(t, job.Run())
			return
		}
		stdin, keepAlive, err := os.Pipe()
		must(t, err)
		defer stdin.Close()
		defer keepAlive.Close() // ends the job, which outlives its holder
		holder := child(t, string(p))
		holder.Stdin = stdin
		stdout, err := holder.StdoutPipe()
		must(t, err)
		must(t, holder.Start())
		for lines := bufio.NewScanner(stdout); lines.Text() != "started"; {
			if !lines.Scan() {
				t.Fatal("the job never started")
			}
		}

		wantHeld(t, s, "job/a", true)
		must(t, holder.Process.Kill())
		if _ = holder.Wait(); s.cluster != nil {
			awaitFree(t, s, "job/a")
		}
		wantHeld(t, s, "job/a", false)
	})
}

func awaitFree(t *testing.T, s *Store, name string) {
	t.Helper()
	await(t, "the end of lease "+name, func() bool {
		held, err := s.Held(name)
		return !held && err == nil
	})
}
