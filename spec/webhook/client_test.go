package webhook

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

const (
	testURL = "https://example.com/hidden-path?hidden-query"
	public  = "93.184.216.34"
)

// A rig is a client whose every connection goes to one loopback server,
// whatever address it asked for.
type rig struct {
	Client
	answers  []string
	lookups  int
	dialled  []string
	requests atomic.Int32
}

func newRig(t *testing.T, handler http.HandlerFunc) *rig {
	r := &rig{Client: Client{Host: "example.com", Secret: testSecret, RootCAs: x509.NewCertPool()}, answers: []string{public}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		handler(w, request)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	r.RootCAs.AddCert(server.Certificate())
	r.lookUp = func(context.Context, string) (ips []netip.Addr, _ error) {
		r.lookups++
		for _, answer := range r.answers {
			ips = append(ips, netip.MustParseAddr(answer))
		}
		return ips, nil
	}
	r.dialTCP = func(_ context.Context, address netip.AddrPort) (net.Conn, error) {
		r.dialled = append(r.dialled, address.String())
		return net.Dial("tcp", server.Listener.Addr().String())
	}
	return r
}

func (r *rig) send(t *testing.T) error { return r.Send(t.Context(), testURL, "job.1", []byte("{}")) }

func accept(http.ResponseWriter, *http.Request) {}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
		t.Errorf("got error %v, want one with %q and nothing hidden", err, want)
	}
}

func TestRetryKeepsItsKeyAndVerifies(t *testing.T) {
	got := make(chan string, 2)
	v := Verifier{Secret: testSecret, Remember: nonces{}.remember}
	r := newRig(t, func(_ http.ResponseWriter, request *http.Request) {
		key, body, err := v.Verify(request)
		got <- fmt.Sprintf("%s %s %s %s %v", request.Method, request.URL, key, body, err)
	})
	for range 2 {
		if err := r.send(t); err != nil {
			t.Fatal(err)
		}
		if got, want := <-got, "POST /hidden-path?hidden-query job.1 {} <nil>"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestGuard(t *testing.T) {
	for _, address := range []string{
		"127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1",
		"::1", "::", "fe80::1", "fe80::1%eth0", "fd00::1", "::ffff:10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::",
	} {
		r := newRig(t, accept)
		r.answers = []string{public, address}
		if err := r.send(t); !errors.Is(err, ErrPrivateAddress) || r.dialled != nil {
			t.Errorf("%s: got %v after dialling %v", address, err, r.dialled)
		}
		r.answers, r.AllowPrivate = []string{address}, true
		if err := r.send(t); err != nil {
			t.Errorf("%s, allowed: %v", address, err)
		}
	}
}

func TestRebindingGainsNothing(t *testing.T) {
	r := newRig(t, accept)
	r.answers = []string{"::ffff:" + public}
	if err := r.send(t); err != nil || r.lookups != 1 {
		t.Fatalf("got %v after %d lookups", err, r.lookups)
	}
	r.answers = []string{"127.0.0.1"}
	if err := r.send(t); !errors.Is(err, ErrPrivateAddress) {
		t.Errorf("after rebinding: %v", err)
	}
	if want := []string{public + ":443"}; !slices.Equal(r.dialled, want) {
		t.Errorf("dialled %v, want %v", r.dialled, want)
	}
}

func TestNextAddressIsTried(t *testing.T) {
	r := newRig(t, accept)
	r.answers = []string{"2606:2800::1", public}
	dial := r.dialTCP
	r.dialTCP = func(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
		if address.Addr().Is6() {
			return nil, errors.New("no route")
		}
		return dial(ctx, address)
	}
	if err := r.send(t); err != nil {
		t.Error(err)
	}
	r.answers = r.answers[:1]
	wantError(t, r.send(t), "no route")
	r.answers = nil
	wantError(t, r.send(t), "no address")
}

func TestProxyIsIgnored(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "http://proxy.invalid:3128")
	r := newRig(t, accept)
	if err := r.send(t); err != nil || !slices.Equal(r.dialled, []string{public + ":443"}) {
		t.Errorf("got %v after dialling %v", err, r.dialled)
	}
}

func TestRefusedBeforeAnyLookup(t *testing.T) {
	r := newRig(t, accept)
	for rawURL, want := range map[string]string{
		"http://example.com/hidden":             "https://host/path",
		"https:///hidden":                       "https://host/path",
		"https://example.com/hidden%zz":         "https://host/path",
		"https://me:hidden@example.com/":        "credentials",
		"https://sub.example.com/hidden":        "is allowed",
		"https://example.com.other.test/":       "is allowed",
		"https://example.com:8443/hidden":       "is allowed",
		"https://other.test/?h=example.com":     "is allowed",
		"https://example.com@other.test/hidden": "credentials",
	} {
		wantError(t, r.Check(rawURL), want)
		wantError(t, r.Send(t.Context(), rawURL, "k", []byte("{}")), want)
	}
	wantError(t, r.Send(t.Context(), testURL, "a\nb", []byte("{}")), "idempotency key")
	wantError(t, r.Send(t.Context(), testURL, "", []byte("{}")), "idempotency key")
	wantError(t, r.Send(t.Context(), testURL, "k", []byte("{")), "not JSON")
	wantError(t, r.Send(t.Context(), testURL, "k", []byte(strings.Repeat("1", MaxBody+1))), "at most 262144")
	wantError(t, Client{Host: "example.com", Secret: "whsec_hidden!"}.Check(testURL), "not base64")
	wantError(t, Client{Host: "[::1]", Secret: "s"}.Check("https://[::1]/hidden"), "::1 is not a public address")
	if r.lookups != 0 {
		t.Errorf("made %d lookups", r.lookups)
	}
	if err := r.Check("https://EXAMPLE.com:443/"); err != nil {
		t.Errorf("another spelling of the host: %v", err)
	}
}

func TestOnly2xxSucceeds(t *testing.T) {
	for status, want := range map[int]string{302: "redirects are not followed", 307: "redirects are not followed", 410: "410 Gone", 500: "500"} {
		r := newRig(t, func(w http.ResponseWriter, request *http.Request) { http.Redirect(w, request, "/hidden", status) })
		wantError(t, r.send(t), want)
		if n := r.requests.Load(); n != 1 {
			t.Errorf("status %d: %d requests", status, n)
		}
	}
}

func TestAnswerThatEchoesThePath(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprintf(conn, "POST %s HTTP/1.1\r\n\r\n", request.URL)
		conn.Close()
	})
	wantError(t, r.send(t), "not HTTP")
}

func TestUntrustedCertificate(t *testing.T) {
	r := newRig(t, accept)
	r.RootCAs = x509.NewCertPool()
	wantError(t, r.send(t), "certificate")
}

func TestCancelEndsAHang(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r := newRig(t, func(http.ResponseWriter, *http.Request) {
		cancel()
		<-t.Context().Done()
	})
	if err := r.Send(ctx, testURL, "k", []byte("{}")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
