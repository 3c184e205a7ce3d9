package web

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/state"
)

func TestHowLongEachPassLasts(t *testing.T) {
	logins := Logins{store: state.Open(t.TempDir())}
	lasts := func(kind passKind, secret string, want time.Duration) {
		t.Helper()
		if p, _ := logins.find(kind, secret); time.Until(p.Expires).Round(time.Hour) != want {
			t.Errorf("a %v lasts until %v, want %v", kind, p.Expires, want)
		}
	}
	token, tokenErr := logins.Token("")
	link, linkErr := logins.link("")
	_, code, _ := strings.Cut(link.URL, "=")
	lasts(tokenPass, token.Token, 24*time.Hour)
	lasts(linkPass, code, time.Hour)
	cookie, _, err := logins.redeem(code)
	lasts(sessionPass, cookie, 30*24*time.Hour)
	if err := errors.Join(tokenErr, linkErr, err); err != nil {
		t.Error(err)
	}
}

func TestABodyHasUpTo1MiB(t *testing.T) {
	t.Parallel()
	r := newRig(t, fields{"a.yaml": okJob})
	most := strings.Repeat(" ", 1<<20-2) + "{}"
	r.post("/api/jobs/a/run", " "+most).is(http.StatusRequestEntityTooLarge, "over 1 MiB")
	r.post("/api/jobs/a/run", most).is(http.StatusAccepted)
}

func TestAListHasFiftyAndAtMost500(t *testing.T) {
	for query, want := range map[string]int{"": 50, "limit=500": 500, "limit=501": 0} {
		if got, err := (&call{Request: httptest.NewRequest(http.MethodGet, "/?"+query, nil)}).limit(); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q gives %d, %v", query, got, err)
		}
	}
}

func TestANameInStudioHasUpTo64Characters(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	most := strings.Repeat("a", 64)
	for name, want := range map[string]bool{most: false, most + "a": true} {
		preview := r.sendDraft("/api/studio/preview", view.Draft{Name: name, Template: "command"})
		if strings.Contains(preview.is(http.StatusOK).body, "that is not a name") != want {
			t.Errorf("%d characters give %s", len(name), preview.body)
		}
	}
}

// A pipes is a listener in memory, whose deadlines go by synctest's clock.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if c, ok := <-p; ok {
		return c, nil
	}
	return nil, net.ErrClosed
}

// inMemory gives a test a bounded server that reads each request and answers it. send
// opens a connection, which must be taken at once or wait its turn, and writes to it.
func inMemory(t *testing.T, test func(t *testing.T, send func(text string) net.Conn)) {
	synctest.Test(t, func(t *testing.T) {
		l := make(pipes)
		server, door := bounded(t.Context(), http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }), l)
		go func() { _ = server.Serve(door) }()
		defer time.Sleep(time.Minute) // for net/http to let go of a connection that it refused
		defer server.Close()
		test(t, func(text string) net.Conn {
			client, served := net.Pipe()
			l <- served
			go func() { _, _ = io.WriteString(client, text) }()
			return client
		})
	})
}

const opening = "POST / HTTP/1.1\r\nHost: localhost\r\n"

func TestHeadersHaveUpTo32KiB(t *testing.T) {
	inMemory(t, func(t *testing.T, send func(string) net.Conn) {
		for size, want := range map[int]string{32 << 10: "HTTP/1.1 200", 32<<10 + 1: "HTTP/1.1 431"} {
			const start, end = opening + "Filler: ", "\r\n\r\n"
			if got, _ := io.ReadAll(send(start + strings.Repeat("x", size-len(start+end)) + end)); !strings.HasPrefix(string(got), want) {
				t.Errorf("%d bytes give %q", size, got)
			}
		}
	})
}

func TestHowLongASlowClientIsKept(t *testing.T) {
	inMemory(t, func(t *testing.T, send func(string) net.Conn) {
		for sent, want := range map[string]time.Duration{
			opening:                               5 * time.Second,
			opening + "Content-Length: 1\r\n\r\n": 20 * time.Second,
			opening + "\r\n":                      30 * time.Second,
		} {
			began := time.Now()
			_, _ = io.Copy(io.Discard, send(sent))
			if kept := time.Since(began).Truncate(time.Second); kept != want {
				t.Errorf("after %q it was kept for %v, want %v", sent, kept, want)
			}
		}
		for wait, want := range map[time.Duration]bool{89 * time.Second: true, 91 * time.Second: false} {
			c := send(opening + "\r\n")
			time.Sleep(wait)
			if got, _ := io.ReadAll(c); (len(got) > 0) != want {
				t.Errorf("after %v the answer is %q", wait, got)
			}
		}
	})
}

func TestTheConnectionAfter256WaitsForASeat(t *testing.T) {
	inMemory(t, func(t *testing.T, send func(string) net.Conn) {
		began := time.Now()
		for range 256 {
			send(opening)
		}
		full := time.Since(began)
		if send(opening); full != 0 || time.Since(began) < 5*time.Second {
			t.Errorf("256 were in after %v, and the next after %v", full, time.Since(began))
		}
	})
}

func TestPagesHearOfChangesOnceASecond(t *testing.T) {
	source := &site.Source{Recipes: t.TempDir(), State: t.TempDir()}
	synctest.Test(t, func(t *testing.T) {
		var f feed
		changed, _ := f.join()
		go f.watch(t.Context(), source)
		for i := range 3 {
			began := time.Now()
			if err := os.Mkdir(filepath.Join(source.State, strconv.Itoa(i)), 0o700); err != nil {
				t.Fatal(err)
			}
			if <-changed; time.Since(began) != time.Second {
				t.Errorf("change %d is told after %v", i, time.Since(began))
			}
		}
	})
}
