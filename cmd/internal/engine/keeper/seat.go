package keeper

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// A seat is all that a run holds besides its job's lease: one of max_parallel
// places, its named lock, and the witnesses that its processes inherit.
type seat struct {
	leases    []*state.Lease
	witnesses []*witness // the job's own first
	haunted   bool       // some process of the run could not be ended
}

// sit takes a seat, or says why not. A person's command waits for one.
func (s *shift) sit(ctx context.Context) (*seat, *Result, error) {
	for told := ""; ; {
		seat := &seat{}
		refusal, err := s.trySeat(seat)
		if refusal == nil && err == nil {
			return seat, nil, nil
		}
		seat.leave()
		if err != nil || s.order.Reason == "" || refusal.Reason != job.Queued {
			return nil, refusal, err
		}
		if told != refusal.Detail {
			if err := s.joinQueue(); err != nil {
				return nil, nil, err
			}
			told = refusal.Detail
			s.report(Report{Queued: told})
		}
		if !s.stillWanted(ctx) {
			return nil, refusal, s.setWaiter(run.Process{})
		}
	}
}

// joinQueue puts the wait on record, where status finds it and a cancellation ends it.
func (s *shift) joinQueue() error {
	if s.waited {
		return nil
	}
	s.waited = true
	return s.setWaiter(s.self)
}

func (s *shift) setWaiter(p run.Process) error {
	_, err := s.ledger.Step(s.tenure.Subject, func(r *job.Record, _ time.Time) error {
		r.Waiter = p
		return nil
	})
	return err
}

// stillWanted pauses, and reports whether to try for a seat again.
func (s *shift) stillWanted(ctx context.Context) bool {
	orphaned := s.orphaned
	if s.order.Stay {
		orphaned = nil
	}
	select {
	case <-ctx.Done():
		return false
	case <-orphaned:
		return false
	case <-time.After(200 * time.Millisecond):
	}
	r, err := s.ledger.Record(s.order.Job.Name)
	return err != nil || r.Waiter == s.self // the claim looks again
}

// HasWaiter reports whether a person's run of the job is waiting for a seat or a lock.
func HasWaiter(r job.Record) bool {
	return r.Waiter != run.Process{} && proc.Identity(r.Waiter).Alive()
}

func (s *shift) trySeat(seat *seat) (*Result, error) {
	j := s.order.Job
	if ok, err := seat.witness(s.ledger.WitnessPath(j.Name)); !ok {
		return &Result{Reason: job.Running}, err
	}
	if j.Lock != "" {
		ok, err := seat.hold(s.ledger.Store, "lock/"+j.Lock)
		if ok { // the processes of a lost run hold its lock too
			ok, err = seat.witness(s.ledger.WitnessPath("lock." + j.Lock))
		}
		if !ok {
			return &Result{Reason: job.Queued, Detail: fmt.Sprintf("another job holds the lock %q", j.Lock)}, err
		}
	}
	seats := s.order.Settings.MaxParallel
	for i := range seats {
		// Keepers start at different seats, so that most find one at the first try.
		if ok, err := seat.hold(s.ledger.Store, seatLease((s.self.PID+i)%seats)); ok || err != nil {
			return nil, err
		}
	}
	return &Result{Reason: job.Queued, NoSeat: true, Detail: fmt.Sprintf("every seat is taken (max_parallel is %d)", seats)}, nil
}

func seatLease(i int) string { return fmt.Sprint("seat/", i) }

// SeatsTaken counts the runs that are going now.
func SeatsTaken(l *ledger.Ledger, s spec.Settings) (taken int) {
	for i := range s.MaxParallel {
		if held, _ := l.Store.Held(seatLease(i)); held {
			taken++
		}
	}
	return taken
}

func (s *seat) hold(store *state.Store, name string) (bool, error) {
	lease, err := store.Hold(name)
	if errors.Is(err, state.ErrHeld) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	s.leases = append(s.leases, lease)
	return true, nil
}

func (s *seat) witness(path string) (bool, error) {
	w, err := takeWitness(path)
	if w != nil {
		s.witnesses = append(s.witnesses, w)
	}
	return w != nil, err
}

func (s *seat) inherited() []*os.File {
	var files []*os.File
	for _, w := range s.witnesses {
		files = append(files, w.file)
	}
	return files
}

func (s *seat) leave() {
	for _, w := range s.witnesses {
		w.release(!s.haunted)
	}
	for _, lease := range s.leases {
		_ = lease.Release() // it goes with the process in any case
	}
}
