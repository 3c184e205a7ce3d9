package live

import (
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/walle/walle/state"
)

// A Session is a worker's hold on a run. It is safe for use by many goroutines.
// Once it is closed or another worker has taken over, the errors of Beat and
// Take wrap state.ErrFenced.
type Session struct {
	_ [0]func() // not comparable, so that it can gain any field

	supervisor      *Supervisor
	id, key, worker string
}

// Open starts a session for the run that the caller is working on. While another
// worker's lease on it is alive, the error wraps state.ErrHeld. A session that
// takes over from a dead worker inherits its flags and its queue.
//
// Open also clears away the records of workers that have stayed dead.
func (s *Supervisor) Open(id string) (*Session, error) {
	key, err := keyOf(id)
	if err != nil {
		return nil, err
	}
	s.sweep(key)
	if _, err := state.SetAside[record](s.store, key, nil); err != nil {
		return nil, err
	}
	worker := rand.Text()
	err = state.Update(s.store, key, func(r *record, _ bool) error {
		now := s.Now()
		if r.live(now) && r.Worker != worker {
			return fmt.Errorf("the session of %s is %w; it is free %v after that worker's last heartbeat", id, state.ErrHeld, lease)
		}
		r.renew(worker, now)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &Session{supervisor: s, id: id, key: key, worker: worker}, nil
}

// Inherit takes on the flags and the queue of another run, whose work this one goes
// on with, and removes that run's record. The caller must know that its worker is dead.
func (s *Session) Inherit(id string) error {
	key, err := keyOf(id)
	if err != nil {
		return err
	}
	old, err := s.supervisor.read(key)
	if err != nil || old.Worker == "" || key == s.key {
		return err
	}
	if err := s.update(func(r *record) {
		r.Paused, r.Cancelled, r.Queue = old.Paused, old.Cancelled, append(old.Queue, r.Queue...)
	}); err != nil {
		return err
	}
	return s.supervisor.store.Delete(key)
}

// Beat keeps the lease alive and returns the run's status. Call it about once a
// second: it writes only when a third of the lease is gone. It also revives a
// lease that has expired, as after a sleep, unless another worker has taken over.
func (s *Session) Beat() (Status, error) {
	r, err := s.read()
	if err == nil && age(r.BeatAt, s.supervisor.Now()) >= lease/3 {
		err = s.update(func(current *record) { r = *current })
	}
	if err != nil {
		return Status{}, err
	}
	return r.status(s.supervisor.Now()), nil
}

// Take removes and returns the queued texts of a kind, oldest first. It writes
// nothing if there are none.
func (s *Session) Take(kind Kind) ([]string, error) {
	r, err := s.read()
	if err != nil || len(r.take(kind)) == 0 {
		return nil, err
	}
	var texts []string
	if err := s.update(func(r *record) { texts = r.take(kind) }); err != nil {
		return nil, err
	}
	return texts, nil
}

// Close removes the run's record, with any texts not yet taken. It does nothing
// if the session is closed already or another worker has taken over.
func (s *Session) Close() error {
	// The store deletes unconditionally, so it is a fresh lease that keeps this
	// from removing the record of a successor.
	switch _, err := s.Beat(); {
	case errors.Is(err, state.ErrFenced):
		return nil
	case err != nil:
		return err
	}
	return s.supervisor.store.Delete(s.key)
}

func (s *Session) read() (record, error) {
	r, err := s.supervisor.read(s.key)
	if err != nil {
		return r, err
	}
	return r, s.check(&r)
}

// update renews the lease along with the change, since it writes anyway.
func (s *Session) update(change func(*record)) error {
	return state.Update(s.supervisor.store, s.key, func(r *record, _ bool) error {
		if err := s.check(r); err != nil {
			return err
		}
		r.renew(s.worker, s.supervisor.Now())
		change(r)
		return nil
	})
}

func (s *Session) check(r *record) error {
	if r.Worker != s.worker {
		return fmt.Errorf("the session of %s is %w: it was closed, or another worker took over", s.id, state.ErrFenced)
	}
	return nil
}
