// Package control is the socket over which a run's own processes talk to their
// keeper, since a job never writes state itself. It carries one request and its
// reply, and knows nothing of what they mean.
package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Var names the socket in a run's environment.
const Var = "WALLE_SOCKET"

const (
	maxRequest = 1 << 20
	// A keeper that is holding a reply back, as during a pause, says so every
	// pulse. A caller that hears nothing for its patience gives up.
	pulse    = time.Second
	patience = 20 * time.Second
)

// A Handler answers a request. Its context ends when the server closes.
type Handler[Request, Reply any] func(context.Context, Request) Reply

// A Server is a listening socket.
type Server struct {
	Path     string
	listener net.Listener
	stop     context.CancelFunc
	serving  sync.WaitGroup
}

// Listen serves a new socket that only this user can reach.
func Listen[Request, Reply any](handle Handler[Request, Reply]) (*Server, error) {
	parent := os.TempDir()
	if len(parent) > 60 { // a socket's whole path may have about 100 bytes
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, "walle-")
	if err != nil {
		return nil, err
	}
	s := &Server{Path: filepath.Join(dir, "keeper")}
	if s.listener, err = net.Listen("unix", s.Path); err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.serving.Go(func() {
		for conn, err := s.listener.Accept(); err == nil; conn, err = s.listener.Accept() {
			s.serving.Go(func() { serve(ctx, conn, handle) })
		}
	})
	return s, nil
}

func serve[Request, Reply any](ctx context.Context, conn net.Conn, handle Handler[Request, Reply]) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var request Request
	if json.NewDecoder(io.LimitReader(conn, maxRequest)).Decode(&request) != nil {
		return
	}
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	replies := make(chan Reply)
	go func() { replies <- handle(ctx, request) }()
	for {
		select {
		case reply := <-replies:
			_ = json.NewEncoder(conn).Encode(reply) // a caller that hears nothing takes it as a refusal
			return
		case <-time.After(pulse):
			if _, err := conn.Write([]byte("\n")); err != nil {
				abandon()
			}
		}
	}
}

// Close ends every exchange, and removes the socket.
func (s *Server) Close() {
	s.stop()
	s.listener.Close()
	s.serving.Wait()
	_ = os.RemoveAll(filepath.Dir(s.Path))
}

// Ask sends a request to the keeper at path, and waits for its reply.
func Ask[Reply, Request any](path string, request Request) (reply Reply, err error) {
	text, err := json.Marshal(request)
	if err != nil {
		return reply, err
	} else if len(text) >= maxRequest {
		return reply, fmt.Errorf("the request is over %d MiB, which is all that the run's keeper takes", maxRequest>>20)
	}
	conn, err := net.DialTimeout("unix", path, patience)
	if err == nil {
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(patience))
		if _, err = conn.Write(append(text, '\n')); err == nil {
			err = json.NewDecoder(patient{conn}).Decode(&reply)
		}
	}
	if err != nil {
		return reply, fmt.Errorf("the run's keeper did not answer: %w", err)
	}
	return reply, nil
}

// patient renews a connection's deadline at every read.
type patient struct{ net.Conn }

func (p patient) Read(b []byte) (int, error) {
	_ = p.SetReadDeadline(time.Now().Add(patience))
	return p.Conn.Read(b)
}
