// Package web serves the Control Center: its pages, its API and inbound webhooks.
// It reads the views and calls the actions that the CLI does. It must schedule
// nothing, keep no rule about jobs of its own, and send a job's output only as text.
package web

import (
	"context"
	"net/http"
	"net/url"
	"sync"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/state"
)

// A Config says what to serve, and where.
type Config struct {
	Source  *site.Source
	Listen  string   // host and port
	Public  *url.URL // where a reverse proxy shows it, if one does
	Version string
	// Note is told what the person who started the server should know.
	Note func(format string, args ...any)
}

// A Server is the Control Center of one site.
type Server struct {
	Config
	logins  Logins
	program *program
	mux     *http.ServeMux
	feed    feed
	roster  view.Roster
	noted   sync.Map // what has been said once already
}

func newServer(c Config) (*Server, error) {
	p, err := openProgram()
	if err != nil {
		return nil, err
	}
	s := &Server{Config: c, logins: LoginsOf(c.Source.State), program: p, mux: http.NewServeMux()}
	for _, r := range routes() {
		s.mux.Handle(r.pattern, s.guard(r))
	}
	return s, nil
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	harden(w.Header())
	s.mux.ServeHTTP(w, r)
}

// Run serves until ctx ends. When its binary is replaced it becomes the new one,
// and so does not return. ready is given a login link, except after such a restart.
func Run(ctx context.Context, c Config, ready func(link string)) error {
	socket, err := listen(c.Listen)
	if err != nil {
		return err
	}
	return serve(ctx, c, socket, ready)
}

func serve(ctx context.Context, c Config, socket socket, ready func(link string)) error {
	defer socket.file.Close()
	s, err := newServer(c)
	if err != nil {
		return err
	}
	defer s.program.file.Close()
	if err := advertise(state.Open(c.Source.State), s.baseURL(socket.addr)); err != nil {
		return err
	}
	if !socket.inherited {
		link, err := s.logins.link(s.baseURL(socket.addr))
		if err != nil {
			return err
		}
		if warning := exposure(socket.addr); warning != "" {
			s.Note("%s", warning)
		}
		ready(link.URL)
	}
	for {
		replaced, err := s.serveUntilReplaced(ctx, socket)
		if !replaced {
			return err
		}
		s.Note("%s was replaced; restarting into it", s.program.path)
		s.Note("cannot restart, so the old version goes on: %v", s.program.become(socket.file))
	}
}
