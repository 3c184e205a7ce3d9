package channel

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/walle/walle/spec"
)

// standIn is the loopback address that takes the place of every HTTPS service.
var standIn atomic.Pointer[string]

// TestMain keeps the default transport on loopback, and makes httptest's
// certificate a system root.
func TestMain(m *testing.M) {
	http.DefaultTransport = &http.Transport{
		DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
			if !strings.HasPrefix(address, "127.0.0.1:") {
				return nil, errors.New("network is unreachable")
			}
			return net.Dial(network, address)
		},
		DialTLSContext: func(_ context.Context, network, _ string) (net.Conn, error) {
			if address := standIn.Load(); address != nil {
				return tls.Dial(network, *address, &tls.Config{InsecureSkipVerify: true})
			}
			return nil, errors.New("network is unreachable")
		},
	}
	dir, err := os.MkdirTemp("", "channel")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	server := httptest.NewTLSServer(nil)
	server.Close()
	roots := filepath.Join(dir, "roots.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := errors.Join(os.WriteFile(roots, certificate, 0o600), os.Setenv("SSL_CERT_FILE", roots)); err != nil {
		panic(err)
	}
	m.Run()
}

type received struct {
	*http.Request
	body string
}

// An endpoint records requests, and gives each the same answer.
type endpoint struct {
	*httptest.Server
	host     string
	requests chan received
}

func serve(t *testing.T, start func(http.Handler) *httptest.Server, status int, answer string) endpoint {
	e := endpoint{requests: make(chan received, 16)}
	e.Server = start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		e.requests <- received{r.Clone(context.Background()), string(body)}
		if r.URL.Path != "/moved" {
			w.Header().Set("Location", "/moved")
			w.WriteHeader(status)
			fmt.Fprint(w, answer)
		}
	}))
	t.Cleanup(e.Close)
	e.host = e.Listener.Addr().String()
	return e
}

func serveAsEveryService(t *testing.T, status int, answer string) endpoint {
	e := serve(t, httptest.NewTLSServer, status, answer)
	standIn.Store(&e.host)
	t.Cleanup(func() { standIn.Store(nil) })
	return e
}

func (e endpoint) only(t *testing.T) received {
	t.Helper()
	if n := len(e.requests); n != 1 {
		t.Fatalf("got %d requests, want 1", n)
	}
	return <-e.requests
}

// listen serves connections one at a time, and returns its address.
func listen(t *testing.T, handle func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			handle(conn)
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

// serveSMTP answers each mail's data with verdict.
func serveSMTP(t *testing.T, verdict string) (address string, mails chan string) {
	mails = make(chan string, 1)
	return listen(t, func(conn net.Conn) {
		text := textproto.NewConn(conn)
		for reply := "220 ready"; text.PrintfLine("%s", reply) == nil; {
			switch line, err := text.ReadLine(); {
			case err != nil:
				return
			case line == "DATA":
				_ = text.PrintfLine("354 go on")
				data, _ := text.ReadDotBytes()
				mails <- string(data)
				reply = verdict
			case line == "QUIT":
				reply = "221 bye"
			default:
				reply = "250 ok"
			}
		}
	}), mails
}

func at(url string) spec.Channel { return spec.Channel{Address: spec.Address{URL: url}} }

func sample() Message {
	return Message{ID: "backup.7", Host: "nas", Title: "backup is failing", Text: "disk full"}
}

func mustSend(t *testing.T, c spec.Channel, env Env, m Message) {
	t.Helper()
	if err := Send(t.Context(), c, env, "", m); err != nil {
		t.Fatal(err)
	}
}

func envWith(t *testing.T, file string) Env {
	s := spec.Settings{EnvFile: filepath.Join(t.TempDir(), "env")}
	if err := os.WriteFile(s.EnvFile, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadEnv(s)
}

// wantSaid also checks for leaks: every secret in these tests has "hidden" in it.
func wantSaid(t *testing.T, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); !strings.Contains(text, want) || strings.Contains(text, "hidden") || strings.Contains(text, "://") {
		t.Errorf("got %q, want %q in it, and no secret or URL", text, want)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}
