package rpc

import (
	"context"
	"fmt"
	"time"
)

// A pendingLogin is one that a member is working on. It costs that member a bcrypt, which it
// finishes even if nobody waits. So calls share a login, and it outlasts a try: if each
// began its own, a member that was once too slow would be kept so by the retries.
type pendingLogin struct {
	done   chan struct{}
	ticket ticket
	err    error
}

// renew returns a ticket other than old, which may be nil.
func (c *Client) renew(endpoint string, old *ticket) (*ticket, error) {
	c.mu.Lock()
	if t := c.ticket.Load(); t != nil && t != old {
		c.mu.Unlock()
		return t, nil
	}
	p := c.logins[endpoint]
	if p == nil {
		p = &pendingLogin{done: make(chan struct{})}
		c.logins[endpoint] = p
		go c.logIn(endpoint, p)
	}
	c.mu.Unlock()
	select {
	case <-p.done:
		return &p.ticket, p.err
	case <-time.After(c.Timeout):
		return nil, fmt.Errorf("logging in: %w", context.DeadlineExceeded)
	}
}

func (c *Client) logIn(endpoint string, p *pendingLogin) {
	defer close(p.done)
	p.ticket, _, p.err = within(patience, c, endpoint, "", loginMethod, login{c.User, c.Password})
	c.mu.Lock()
	defer c.mu.Unlock()
	if delete(c.logins, endpoint); p.err == nil || says(p.err, "authentication is not enabled") {
		p.err = nil
		c.ticket.Store(&p.ticket)
	}
}

// stale reports whether a token has expired, or predates a change to the users.
func stale(err error) bool {
	return Refused(err, unauthenticated) || says(err, " is old") || says(err, "user name is empty")
}
