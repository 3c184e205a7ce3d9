// Package rpc calls etcd's v3 API, going from member to member until one answers.
// It knows nothing of records or leases.
//
// It speaks gRPC over net/http rather than through etcd's own client, whose packages
// take milliseconds to initialise in every walle that starts, in a fleet or not.
package rpc

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

// Config says how to reach a cluster.
type Config struct {
	Endpoints      []string // http or https URLs
	TLS            *tls.Config
	User, Password string
	Timeout        time.Duration // of one try
}

const (
	// patience outlasts the election of a new leader.
	patience = 10 * time.Second
	// respite is how long calls fail at once after one has given up, so that a command
	// which reads a thousand records waits only for the first.
	respite = time.Second
)

// A Client is safe for concurrent use. It connects at its first call.
type Client struct {
	Config
	transport *http.Transport

	mu     sync.Mutex
	next   int // the endpoint to try first
	token  string
	down   error
	downAt time.Time
}

// New returns a client that prefers a member at random, to spread a fleet's load.
func New(c Config) *Client {
	var protocols http.Protocols
	protocols.SetHTTP2(true)
	protocols.SetUnencryptedHTTP2(true)
	return &Client{Config: c, next: rand.IntN(len(c.Endpoints)), transport: &http.Transport{
		Protocols: &protocols, TLSClientConfig: c.TLS, IdleConnTimeout: 2 * time.Minute, TLSHandshakeTimeout: c.Timeout,
		DialContext: (&net.Dialer{Timeout: c.Timeout}).DialContext,
		HTTP2:       &http.HTTP2Config{SendPingTimeout: c.Timeout, PingTimeout: c.Timeout},
	}}
}

// Call makes a call. With repeated set, an earlier try of it may have been carried out too.
func Call[Request, Response any](c *Client, m Method[Request, Response], in Request) (out Response, repeated bool, err error) {
	first, err := c.begin()
	if err != nil {
		return out, false, err
	}
	failures, hopeless := make([]string, len(c.Endpoints)), 0
	for try, began := 0, time.Now(); hopeless < len(c.Endpoints) && time.Since(began) < patience; try++ {
		i := (first + try) % len(c.Endpoints)
		if out, err = At(c, c.Endpoints[i], m, in); err == nil || final(err) {
			c.prefer(i)
			return out, try > 0, explain(err)
		}
		if failures[i], hopeless = c.Endpoints[i]+": "+err.Error(), hopeless+1; passing(err) {
			hopeless = 0
			c.transport.CloseIdleConnections()
			time.Sleep(50*time.Millisecond + rand.N(100*time.Millisecond))
		}
	}
	return out, true, c.giveUp(failures)
}

// At makes a call to one member, logging in first if that is needed.
func At[Request, Response any](c *Client, endpoint string, m Method[Request, Response], in Request) (out Response, err error) {
	ctx, stop := context.WithTimeout(context.Background(), c.Timeout)
	defer stop()
	c.mu.Lock()
	token := c.token
	c.mu.Unlock()
	if c.User == "" || token != "" {
		if out, err = once(ctx, c, endpoint, token, m, in); c.User == "" || !stale(err) {
			return out, err
		}
	}
	t, err := once(ctx, c, endpoint, "", loginMethod, login{c.User, c.Password})
	if err != nil {
		return out, err
	}
	c.mu.Lock()
	c.token = t.Token
	c.mu.Unlock()
	return once(ctx, c, endpoint, t.Token, m, in)
}

// Page fetches one of a member's plain HTTP pages, such as /metrics.
func (c *Client) Page(endpoint, path string) (string, error) {
	plain := &http.Transport{TLSClientConfig: c.TLS.Clone(), DisableKeepAlives: true}
	response, err := (&http.Client{Transport: plain, Timeout: c.Timeout}).Get(endpoint + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, 16<<20))
	return string(text), err
}

func (c *Client) begin() (first int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.downAt) < respite {
		return 0, c.down
	}
	return c.next, nil
}

func (c *Client) prefer(i int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.next = i
}

func (c *Client) giveUp(failures []string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.downAt, c.down = time.Now(), fmt.Errorf("etcd is out of reach (%s)", strings.Trim(strings.Join(failures, "; "), "; "))
	return c.down
}

// final reports whether err is the cluster's answer, which no other member would change.
func final(err error) bool {
	r, refused := errors.AsType[*Refusal](err)
	return refused && r.Code != unavailable && r.Code != deadline && r.Code != unknown && !strings.Contains(r.Message, "too many requests")
}

// passing reports whether waiting may help, as it does not where nothing listens or TLS fails.
func passing(err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	timeout, ok := errors.AsType[net.Error](err)
	return refused || ok && timeout.Timeout()
}

// stale reports whether a token has expired, or predates a change to the users.
func stale(err error) bool {
	r, refused := errors.AsType[*Refusal](err)
	return refused && (r.Code == unauthenticated || strings.Contains(r.Message, "auth store is old"))
}

func explain(err error) error {
	if err == nil {
		return nil
	}
	hint := ""
	switch text := err.Error(); {
	case strings.Contains(text, "space exceeded"):
		hint = "; compact and defragment it, then run `etcdctl alarm disarm`"
	case strings.Contains(text, "too large"), strings.Contains(text, "larger than max"):
		hint = "; raise its --max-request-bytes"
	case strings.Contains(text, "user name"), strings.Contains(text, "authentication"), strings.Contains(text, "permission denied"):
		hint = "; check the fleet's user and password, and that the user may write under its prefix"
	}
	return fmt.Errorf("etcd refused: %w%s", err, hint)
}
