package state

import (
	"bytes"
	"crypto/rand"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// A proxy stands between a store and etcd, and loses what a test tells it to.
type proxy struct {
	url, target string
	direct      *Store // the same records, with no proxy in the way
	store       *Store

	trap  atomic.Pointer[trap]
	dark  atomic.Bool // nothing gets through, and nothing says so
	conns atomic.Int32
	calls atomic.Int32

	logins     atomic.Int32
	loginTakes atomic.Int64 // a Duration
}

// A trap catches the next request that holds some text. Its sender gets no answer.
type trap struct {
	text   string
	sprung func(deliver func())
}

const shortTTL = 6 * time.Second

func newProxy(t *testing.T) *proxy {
	t.Parallel()
	p := &proxy{target: commonEtcd(t).URL}
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	onward := &http.Transport{Protocols: &protocols}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.serve(onward, w, r) }))
	server.Config.Protocols = &protocols
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		p.conns.Add(map[http.ConnState]int32{http.StateNew: 1, http.StateClosed: -1}[state])
	}
	server.Start()
	t.Cleanup(func() { server.CloseClientConnections(); server.Close(); onward.CloseIdleConnections() })
	prefix := rand.Text()
	p.url = server.URL
	p.store = OpenEtcd(t.TempDir(), Etcd{Endpoints: []string{p.url}, Prefix: prefix, LeaseTTL: shortTTL})
	p.direct = OpenEtcd(t.TempDir(), Etcd{Endpoints: []string{p.target}, Prefix: prefix})
	return p
}

func (p *proxy) serve(onward http.RoundTripper, w http.ResponseWriter, r *http.Request) {
	p.calls.Add(1)
	body, _ := io.ReadAll(r.Body)
	if strings.HasSuffix(r.URL.Path, "/Authenticate") {
		p.logins.Add(1)
		time.Sleep(time.Duration(p.loginTakes.Load()))
	}
	deliver := func(w http.ResponseWriter) {
		request, _ := http.NewRequest(r.Method, p.target+r.URL.Path, bytes.NewReader(body))
		request.Header = r.Header
		response, err := onward.RoundTrip(request)
		if err != nil {
			return
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		for _, name := range []string{"Grpc-Status", "Grpc-Message"} {
			w.Header().Set(name, response.Header.Get(name)+response.Trailer.Get(name))
		}
		_, _ = w.Write(answer)
	}
	switch caught := p.trap.Load(); {
	case p.dark.Load():
		<-r.Context().Done()
	case caught != nil && bytes.Contains(body, []byte(caught.text)) && p.trap.CompareAndSwap(caught, nil):
		caught.sprung(func() { deliver(httptest.NewRecorder()) })
		panic(http.ErrAbortHandler)
	default:
		deliver(w)
	}
}

// catch sets a trap, which must have been sprung by the end of the test.
func (p *proxy) catch(t *testing.T, text string, sprung func(deliver func())) {
	set := &trap{text, sprung}
	p.trap.Store(set)
	t.Cleanup(func() {
		if p.trap.Load() == set {
			t.Errorf("no request held %q", text)
		}
	})
}

// delay catches a request, and returns what delivers it once it has been caught.
func (p *proxy) delay(t *testing.T, text string) (deliver func()) {
	caught := make(chan func(), 1)
	p.catch(t, text, func(deliver func()) { caught <- deliver })
	return func() { (<-caught)() }
}
