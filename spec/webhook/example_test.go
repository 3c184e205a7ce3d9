package webhook_test

import (
	"context"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/walle/walle/spec/webhook"
)

func Example() {
	const secret = "a long random text"

	var nonces sync.Map // a real store would drop each nonce after its time
	verifier := webhook.Verifier{
		Secret: secret,
		Remember: func(_ context.Context, nonce string, until time.Time) (bool, error) {
			_, seen := nonces.LoadOrStore(nonce, until)
			return !seen, nil
		},
	}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key, body, err := verifier.Verify(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		fmt.Printf("received %s: %s\n", key, body)
	}))
	defer server.Close()

	client := webhook.Client{Host: server.Listener.Addr().String(), Secret: secret}
	// A public host needs none of these three lines.
	client.AllowPrivate = true
	client.RootCAs = x509.NewCertPool()
	client.RootCAs.AddCert(server.Certificate())

	err := client.Send(context.Background(), server.URL+"/alerts", "backup.7", []byte(`{"job":"backup"}`))
	fmt.Println("error:", err)
	// Output:
	// received backup.7: {"job":"backup"}
	// error: <nil>
}
