package web

import (
	"context"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const (
	pingEvery   = 25 * time.Second // within a proxy's usual patience
	sendTimeout = 10 * time.Second
)

type message struct {
	Type string `json:"type"`
	*identity
}

// socket tells a page who is serving it, and then when to look again.
func (s *Server) socket(w http.ResponseWriter, r *http.Request) {
	changed, ok := s.feed.join()
	if !ok {
		writeError(w, refuse(http.StatusServiceUnavailable, "too many pages are open\n  hint: close some"))
		return
	}
	defer s.feed.leave(changed)
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // admit has checked Origin, more strictly
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = conn.CloseNow() }()
	ctx := conn.CloseRead(r.Context())
	pings := time.NewTicker(pingEvery)
	defer pings.Stop()
	for err = say(ctx, conn, &message{"hello", new(s.identity())}); err == nil; {
		var next *message
		select {
		case <-ctx.Done():
			return
		case <-changed:
			next = &message{Type: "changed"}
		case <-pings.C:
		}
		if _, in := s.passOf(r); !in {
			_ = conn.Close(websocket.StatusPolicyViolation, "logged out")
			return
		}
		err = say(ctx, conn, next)
	}
}

// say sends a message, or for nil a ping.
func say(ctx context.Context, conn *websocket.Conn, m *message) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if m == nil {
		return conn.Ping(ctx)
	}
	return wsjson.Write(ctx, conn, m)
}
