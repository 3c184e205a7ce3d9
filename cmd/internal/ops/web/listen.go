package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// DefaultListen is where the server listens unless told otherwise.
const DefaultListen = "127.0.0.1:7411"

// The bounds on what clients can take up.
const (
	maxConnections = 256
	maxHeaderBytes = 32 << 10
	headerTimeout  = 5 * time.Second
	readTimeout    = 20 * time.Second
	idleTimeout    = 30 * time.Second
	writeTimeout   = 90 * time.Second // a recheck can take a minute
	drainTimeout   = 25 * time.Second // and a cancellation 20 s
)

// A socket listens for as long as its file is open, even across an exec, so that
// a restart refuses no connection.
type socket struct {
	file      *os.File
	addr      *net.TCPAddr
	inherited bool // from the program that this one replaced
}

func listen(address string) (s socket, err error) {
	l, err := inheritedListener()
	if s.inherited = l != nil; !s.inherited && err == nil {
		l, err = newListener(address)
	}
	if err != nil {
		return s, err
	}
	defer l.Close()
	tcp, ok := l.(*net.TCPListener)
	if !ok {
		return s, errors.New(socketVar + " does not name a TCP socket; unset it")
	}
	s.addr, _ = tcp.Addr().(*net.TCPAddr)
	s.file, err = tcp.File()
	return s, err
}

func inheritedListener() (net.Listener, error) {
	text, set := os.LookupEnv(socketVar)
	if !set {
		return nil, nil
	}
	fd, err := strconv.ParseUint(text, 10, 31)
	if err = errors.Join(err, os.Unsetenv(socketVar)); err != nil { // jobs get this environment
		return nil, fmt.Errorf("%s is walle's own; unset it: %w", socketVar, err)
	}
	proc.ReapInherited()
	f := os.NewFile(uintptr(fd), socketVar)
	defer f.Close()
	return net.FileListener(f)
}

func newListener(address string) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, site.Usagef("--listen: %q is not a host and a port\n  hint: write it like %s", address, DefaultListen)
	}
	l, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		err = fmt.Errorf("%s is in use\n  hint: if that is walle, `walle web link` logs you in; if not, choose another with --listen", address)
	}
	return l, err
}

// baseURL is where a person finds the server.
func (s *Server) baseURL(addr *net.TCPAddr) string {
	switch {
	case s.Public != nil:
		return s.Public.String()
	case addr.IP.IsUnspecified():
		return "http://127.0.0.1:" + strconv.Itoa(addr.Port)
	}
	return "http://" + addr.String()
}

func exposure(addr *net.TCPAddr) string {
	if addr.IP.IsLoopback() {
		return ""
	}
	return fmt.Sprintf("warning: %s can be reached from other machines, over plain HTTP, and whoever reads a login there can run commands as you\n"+
		"  hint: keep to loopback, behind an SSH tunnel or an HTTPS proxy (--public-url)", addr)
}

// bounded returns a server of h that keeps to the bounds, and the door for it to serve.
func bounded(requests context.Context, h http.Handler, l net.Listener) (*http.Server, *door) {
	const slack = 4 << 10 // that net/http adds to MaxHeaderBytes
	door := newDoor(l, maxConnections)
	return &http.Server{
		Handler: h, ConnState: door.track, BaseContext: func(net.Listener) context.Context { return requests }, MaxHeaderBytes: maxHeaderBytes - slack,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
	}, door
}

// serveUntilReplaced returns when the requests in progress have been answered.
func (s *Server) serveUntilReplaced(ctx context.Context, sock socket) (replaced bool, err error) {
	l, err := net.FileListener(sock.file)
	if err != nil {
		return false, err
	}
	serving, stop := context.WithCancel(ctx)
	defer stop()
	requests, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	server, door := bounded(requests, s, l)
	failed := make(chan error, 1)
	go func() {
		failed <- server.Serve(door)
		stop()
	}()
	go s.feed.watch(serving, s.Source)
	replaced = s.program.awaitReplacement(serving, s.Note)

	door.Close()
	if err = <-failed; errors.Is(err, net.ErrClosed) {
		err = nil
	}
	// Not Shutdown, which drops a request that has been sent but not yet read, and
	// waits 5 s on the spare connections that browsers open.
	server.SetKeepAlivesEnabled(false)
	door.drain(drainTimeout)
	server.Close()
	return replaced && ctx.Err() == nil, err
}
