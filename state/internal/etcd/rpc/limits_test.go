package rpc

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestALoginThatIsNotAnsweredIsWaitedForTenSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(Config{Endpoints: []string{"http://127.0.0.1:1"}, User: "walle", Password: "made-up", Timeout: 5 * time.Second})
		c.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			client, server := net.Pipe()
			go func() { _, _ = io.Copy(io.Discard, server) }()
			return client, nil
		}
		began := time.Now()
		_, _, err := Call(c, GrantMethod, Grant{Seconds: 30})
		if waited := time.Since(began).Truncate(time.Second); waited != 10*time.Second || !strings.Contains(fmt.Sprint(err), "out of reach") {
			t.Errorf("after %v it gives %v", waited, err)
		}
	})
}
