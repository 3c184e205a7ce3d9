package web

import (
	"context"
	"net/http"
	"reflect"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

type heard struct {
	Type string `json:"type"`
	identity
}

func (r *rig) dial(origin string) (*websocket.Conn, int) {
	r.Helper()
	conn, res, err := websocket.Dial(r.Context(), r.url+"/api/socket", &websocket.DialOptions{ //nolint:bodyclose // Dial does
		HTTPClient: &http.Client{Transport: new(http.Transport)},
		HTTPHeader: http.Header{"Authorization": {"Bearer " + r.token}, "Origin": {origin}},
	})
	if res == nil {
		r.Fatal(err)
		return nil, 0
	} else if err == nil {
		r.Cleanup(func() { _ = conn.CloseNow() })
	}
	return conn, res.StatusCode
}

func (r *rig) hear(conn *websocket.Conn) (m heard, err error) {
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	defer cancel()
	err = wsjson.Read(ctx, conn, &m)
	return m, err
}

func TestTheSocketSaysHelloAndThenWhenToLook(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.yaml": okJob})
	if _, status := r.dial("http://127.0.0.1:9"); status != http.StatusForbidden {
		t.Errorf("a page from another port got %d", status)
	}
	conn, _ := r.dial(r.url)
	hello, err := r.hear(conn)
	r.check(err)
	if want := (heard{"hello", decoded[identity](r.get("/api/version"))}); !reflect.DeepEqual(hello, want) || hello.Version != "1.2.3" || hello.BuildID == "" {
		t.Errorf("got %+v, want %+v", hello, want)
	}
	r.post("/api/jobs/a/disable", "").is(http.StatusOK)
	if next, err := r.hear(conn); next.Type != "changed" {
		t.Errorf("got %+v, %v", next, err)
	}
	r.check(LoginsOf(r.Source.State).RevokeAll())
	r.write("b.yaml", okJob)
	for err == nil {
		_, err = r.hear(conn)
	}
	if websocket.CloseStatus(err) != websocket.StatusPolicyViolation {
		t.Errorf("after a logout: %v", err)
	}
}

func TestSocketsAreBounded(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	var last *websocket.Conn
	for range 64 {
		last, _ = r.dial(r.url)
	}
	if last == nil {
		t.Fatal("the 64th was refused")
	}
	if _, status := r.dial(r.url); status != http.StatusServiceUnavailable {
		t.Errorf("one too many got %d", status)
	}
	r.check(last.CloseNow())
	r.await("a free socket", func() bool {
		conn, _ := r.dial(r.url)
		return conn != nil
	})
}

// awaitRest waits until the stamps of all that was written can be trusted.
func (r *rig) awaitRest() (rest look) {
	r.await("the site to be at rest", func() bool {
		last := rest
		time.Sleep(100 * time.Millisecond)
		rest = lookAt(r.Source)
		return !rest.differs(last)
	})
	return rest
}

func TestASiteAtRestIsNeitherReloadedNorAnnounced(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.yaml": okJob})
	r.post("/api/jobs/a/disable", "").is(http.StatusOK)
	rest := r.awaitRest()
	r.get("/api/overview").is(http.StatusOK)
	r.write("notes.txt", "not a recipe")
	if lookAt(r.Source).differs(rest) {
		t.Error("reading was taken for a change")
	}
	if r.write("a.yaml", "run: echo other\ndescription: edited\n"); !lookAt(r.Source).differs(rest) {
		t.Error("an edit was missed")
	}
	r.write("b.yaml", okJob)
	r.get("/api/status").is(http.StatusOK, `"description":"edited"`, `"name":"b"`)
}
