package testenv

import (
	"context"
	"io"
	"net"
	"net/http"
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

// Patience returns how long ask waits for an HTTP server that never answers. The clock
// is synctest's and the server is in memory, so it takes no time and dials nothing.
// It replaces http.DefaultTransport meanwhile, so the test must not be parallel.
func Patience(t *testing.T, ask func(t *testing.T, url string)) (waited time.Duration) {
	defer func(usual http.RoundTripper) { http.DefaultTransport = usual }(http.DefaultTransport)
	synctest.Test(t, func(t *testing.T) {
		http.DefaultTransport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			client, server := net.Pipe()
			go func() { _, _ = io.Copy(io.Discard, server) }()
			return client, nil
		}}
		began := time.Now()
		ask(t, "http://127.0.0.1:1")
		waited = time.Since(began)
	})
	return waited
}

// Redirects answers /N with body, after N redirects.
func Redirects(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if n, _ := strconv.Atoi(r.URL.Path[1:]); n > 0 {
			http.Redirect(w, r, "/"+strconv.Itoa(n-1), http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, body)
	}
}
