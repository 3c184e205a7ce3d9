package etcd

import (
	"slices"
	"sync"
	"time"

	"github.com/walle/walle/state/internal/etcd/rpc"
)

// A session is the one etcd lease to which a process ties all that it holds. It counts
// time from when each renewal was sent, so it gives up before etcd does, whatever the clocks say.
type session struct {
	id   int64
	lost chan struct{}

	mu         sync.Mutex
	unreleased []*Lease
}

func (c *Cluster) currentSession() (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.session != nil && !c.session.over() {
		return c.session, nil
	}
	sent := time.Now()
	granted, _, err := rpc.Call(c.client, rpc.GrantMethod, rpc.Grant{Seconds: int64(c.ttl.Seconds())})
	if err != nil {
		return nil, err
	}
	c.session = &session{id: granted.ID, lost: make(chan struct{})}
	go c.session.keep(c.client, sent, time.Duration(granted.Seconds)*time.Second)
	return c.session, nil
}

func (s *session) over() bool {
	select {
	case <-s.lost:
		return true
	default:
		return false
	}
}

// keep renews the session until that fails for too long.
func (s *session) keep(client *rpc.Client, renewed time.Time, ttl time.Duration) {
	trusted := ttl * 2 / 3
	lose := sync.OnceFunc(func() { close(s.lost) })
	deadline := time.AfterFunc(trusted-time.Since(renewed), lose) // apart, since a renewal may hang
	for pause := ttl / 6; ; {
		if time.Sleep(pause); s.over() {
			return
		}
		sent := time.Now()
		switch lease, _, err := rpc.Call(client, rpc.KeepAliveMethod, rpc.KeepAlive{ID: s.id}); {
		case err != nil:
			pause = ttl / 30
		case lease.Seconds <= 0: // as after a sleep
			lose()
		default:
			deadline.Reset(trusted - time.Since(sent))
			pause = ttl/6 - time.Since(sent)
			s.release()
		}
	}
}

func (s *session) releaseLater(l *Lease) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unreleased = append(s.unreleased, l)
}

func (s *session) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unreleased = slices.DeleteFunc(s.unreleased, func(l *Lease) bool { return l.remove() == nil })
}
