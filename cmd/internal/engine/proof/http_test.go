package proof

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

func serve(w http.ResponseWriter, r *http.Request) {
	if user, password, _ := r.BasicAuth(); user != "me" || password != "hunter2" || r.URL.RawQuery != "token=hunter3" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	switch r.URL.Path {
	case "/up":
		fmt.Fprint(w, "all is well")
	case "/moved":
		http.Redirect(w, r, "/up?token=hunter3", http.StatusFound)
	case "/endless":
		for r.Context().Err() == nil {
			fmt.Fprint(w, strings.Repeat("x", 4096))
		}
	case "/hang":
		<-r.Context().Done()
	case "/echo":
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, "GET "+r.RequestURI+"\r\n\r\n")
			conn.Close()
		}
	default:
		http.NotFound(w, r)
	}
}

func verify(ctx context.Context, p spec.Proof) run.Evidence {
	evidence, _ := Before([]spec.Proof{p}, "").Verify(ctx, nil)
	return evidence[0]
}

func withCredentials(url string) string {
	return strings.Replace(url, "://", "://me:hunter2@", 1) + "?token=hunter3"
}

func TestHTTP(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(serve))
	defer server.Close()
	for _, tt := range []struct {
		proof  spec.Proof
		ok     bool
		detail string
	}{
		{spec.Proof{HTTP: "/up"}, true, "answered 200"},
		{spec.Proof{HTTP: "/up", Contains: "well"}, true, `answered 200, with "well"`},
		{spec.Proof{HTTP: "/up", Contains: "ill"}, false, `answered 200, but its body does not contain "ill"`},
		{spec.Proof{HTTP: "/up", Status: 204}, false, "answered 200, not 204"},
		{spec.Proof{HTTP: "/gone"}, false, "answered 404, not 2xx"},
		{spec.Proof{HTTP: "/gone", Status: 404}, true, "answered 404"},
		{spec.Proof{HTTP: "/moved"}, false, "answered 302, not 2xx; redirects are not followed, so give the final URL"},
		{spec.Proof{HTTP: "/endless", Contains: "y"}, false, `answered 200, but the first 1 MiB of its body does not contain "y"`},
	} {
		url := server.URL + tt.proof.HTTP
		tt.proof.HTTP = withCredentials(url)
		if got, want := verify(t.Context(), tt.proof), (run.Evidence{Check: "http " + url, OK: tt.ok, Detail: tt.detail}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestHTTPFailuresShowNoCredentials(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(serve))
	defer server.Close()
	fails := func(ctx context.Context, url, want string) {
		t.Helper()
		got := verify(ctx, spec.Proof{HTTP: withCredentials(url)})
		if got.OK || !strings.Contains(got.Detail, want) || strings.Contains(got.Check+got.Detail, "hunter") {
			t.Errorf("%s: got %+v, want %q and no credentials", url, got, want)
		}
	}
	fails(t.Context(), server.URL+"/echo", "malformed")
	fails(t.Context(), server.URL+"/%zz", "not valid")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	fails(ctx, server.URL+"/hang", "timed out")
	server.Close()
	fails(t.Context(), server.URL, "connection refused")
}
