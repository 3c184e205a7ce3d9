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
	"net/http/httptrace"
	"strings"
	"sync"
	"sync/atomic"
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
	// rounds is how often each member is tried where waiting would not help, since a
	// connection that broke, as when a proxy restarts, looks like one that always will.
	rounds = 3
)

// A Client is safe for concurrent use. It connects at its first call.
type Client struct {
	Config
	transport *http.Transport
	ticket    atomic.Pointer[ticket] // nil until it has logged in

	mu     sync.Mutex
	next   int // the endpoint to try first
	down   error
	downAt time.Time
	logins map[string]*pendingLogin // by endpoint
}

// New returns a client that prefers a member at random, to spread a fleet's load.
func New(c Config) *Client {
	var protocols http.Protocols
	protocols.SetHTTP2(true)
	protocols.SetUnencryptedHTTP2(true)
	// It sends no pings, which etcd takes for abuse on a connection that is idle.
	return &Client{Config: c, next: rand.IntN(max(len(c.Endpoints), 1)), logins: map[string]*pendingLogin{}, transport: &http.Transport{
		Protocols: &protocols, TLSClientConfig: c.TLS.Clone(), IdleConnTimeout: 2 * time.Minute, TLSHandshakeTimeout: c.Timeout,
		DialContext: (&net.Dialer{Timeout: c.Timeout}).DialContext,
	}}
}

// Call makes a call. With doubt set, a try whose answer did not come may have been carried out, or may yet be.
func Call[Request, Response any](c *Client, m Method[Request, Response], in Request) (out Response, doubt bool, err error) {
	first, err := c.begin()
	if err != nil {
		return out, false, err
	}
	failures, hopeless := make([]string, len(c.Endpoints)), 0
	for n, began := 0, time.Now(); hopeless < rounds*len(c.Endpoints) && time.Since(began) < patience; n++ {
		i, connected := (first+n)%len(c.Endpoints), false
		if out, connected, err = try(c, c.Endpoints[i], m, in); err == nil || final(err) {
			c.prefer(i)
			return out, doubt, explain(err)
		}
		doubt = doubt || connected
		c.prefer((i + 1) % len(c.Endpoints)) // so that other calls do not each wait for this one's member
		if failures[i], hopeless = c.Endpoints[i]+": "+err.Error(), hopeless+1; passing(err) {
			hopeless = 0
			time.Sleep(50*time.Millisecond + rand.N(100*time.Millisecond))
		}
	}
	return *new(Response), doubt, c.giveUp(failures)
}

// At makes a call to one member.
func At[Request, Response any](c *Client, endpoint string, m Method[Request, Response], in Request) (Response, error) {
	out, _, err := try(c, endpoint, m, in)
	return out, err
}

// try makes a call to one member, and logs in first if that is needed. A user may be named before etcd asks for one.
func try[Request, Response any](c *Client, endpoint string, m Method[Request, Response], in Request) (out Response, connected bool, err error) {
	if c.User == "" {
		return within(c.Timeout, c, endpoint, "", m, in)
	}
	t := c.ticket.Load()
	if t != nil {
		if out, connected, err = within(c.Timeout, c, endpoint, t.Token, m, in); !stale(err) {
			return out, connected, err
		}
	}
	if t, err = c.renew(endpoint, t); err != nil {
		return out, false, err
	}
	return within(c.Timeout, c, endpoint, t.Token, m, in)
}

// within gives up on the connection along with the call, or the next would go down the same black hole.
func within[Request, Response any](limit time.Duration, c *Client, endpoint, token string, m Method[Request, Response], in Request) (out Response, connected bool, err error) {
	ctx, stop := context.WithTimeout(context.Background(), limit)
	defer stop()
	var used atomic.Pointer[net.Conn]
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { used.Store(&got.Conn) }})
	out, err = once(ctx, c, endpoint, token, m, in)
	conn := used.Load()
	if err != nil && ctx.Err() != nil && conn != nil {
		abort(*conn)
	}
	return out, conn != nil, err
}

// abort also drops what is unsent, which the kernel would deliver when the network heals.
func abort(conn net.Conn) {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // it may be closed already
	}
	_ = conn.Close()
}

// Page fetches one of a member's plain HTTP pages, such as /metrics.
func (c *Client) Page(endpoint, path string) (string, error) {
	plain := &http.Transport{TLSClientConfig: c.TLS.Clone(), DisableKeepAlives: true}
	response, err := (&http.Client{Transport: plain, Timeout: c.Timeout}).Get(strings.TrimSuffix(endpoint, "/") + path)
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
	if len(c.Endpoints) == 0 {
		return 0, errors.New("no endpoint of etcd is named")
	} else if time.Since(c.downAt) < respite {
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
	c.ticket.Store(nil) // an etcd that was restored does not refuse a token from later than its snapshot, but never answers
	c.mu.Lock()
	defer c.mu.Unlock()
	c.downAt, c.down = time.Now(), fmt.Errorf("etcd is out of reach (%s)", strings.Trim(strings.Join(failures, "; "), "; "))
	return c.down
}

// final reports whether err is the cluster's answer, which no other member would change.
func final(err error) bool {
	_, refused := errors.AsType[*refusal](err)
	return refused && !Refused(err, cancelled, unknown, deadline, unavailable) && !says(err, "too many requests")
}

// passing reports whether waiting may help, as it does not where nothing listens or TLS fails.
func passing(err error) bool {
	_, refused := errors.AsType[*refusal](err)
	timeout, ok := errors.AsType[net.Error](err)
	return refused || ok && timeout.Timeout()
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
