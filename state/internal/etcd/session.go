package etcd

import (
	"math"
	"sync"
	"time"

	"github.com/walle/walle/state/internal/etcd/rpc"
)

// A session is the one etcd lease to which a process ties all that it holds. It counts
// time from when each renewal was sent, so it gives up before etcd does, whatever the clocks say.
// One that nothing uses is left to expire, so a store needs no closing.
type session struct {
	id   int64
	ttl  time.Duration
	lost chan struct{}
	lose func()

	mu      sync.Mutex
	users   int
	retired bool
}

// enterSession returns a session that lasts until it is left or lost.
func (c *Cluster) enterSession() (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session != nil && c.session.enter() {
		return c.session, nil
	}
	sent := time.Now()
	granted, _, err := rpc.Call(c.client, rpc.GrantMethod, rpc.Grant{Seconds: int64(math.Ceil(c.ttl.Seconds()))})
	if err != nil {
		return nil, err
	}
	s := &session{id: granted.ID, ttl: time.Duration(granted.Seconds) * time.Second, lost: make(chan struct{}), users: 1}
	s.lose = sync.OnceFunc(func() { close(s.lost) })
	if c.session = s; s.trustLeft(sent) <= 0 {
		s.lose()
	}
	go s.keep(c.client, sent)
	return s, nil
}

func (s *session) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.retired || s.isLost() {
		return false
	}
	s.users++
	return true
}

func (s *session) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users--
}

func (s *session) retireIfUnused() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retired = s.users == 0
	return s.retired
}

func (s *session) isLost() bool {
	select {
	case <-s.lost:
		return true
	default:
		return false
	}
}

// outlasts waits, and reports whether the session is still to be trusted.
func (s *session) outlasts(pause time.Duration) bool {
	select {
	case <-s.lost:
	case <-time.After(pause):
	}
	return !s.isLost()
}

func (s *session) trustLeft(renewed time.Time) time.Duration { return s.ttl*2/3 - time.Since(renewed) }

// keep renews the session until that fails for too long.
func (s *session) keep(client *rpc.Client, sent time.Time) {
	deadline := time.AfterFunc(s.trustLeft(sent), s.lose) // apart, since a renewal may hang
	defer deadline.Stop()
	for pause := s.ttl / 6; s.outlasts(pause-time.Since(sent)) && !s.retireIfUnused(); {
		sent = time.Now()
		switch lease, _, err := rpc.Call(client, rpc.KeepAliveMethod, rpc.KeepAlive{ID: s.id}); {
		case err != nil:
			pause = s.ttl / 30
		case lease.Seconds <= 0: // as after a sleep
			s.lose()
		default:
			deadline.Reset(s.trustLeft(sent))
			pause = s.ttl / 6
		}
	}
}
