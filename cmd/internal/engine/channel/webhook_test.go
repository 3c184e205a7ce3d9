package channel

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/spec/webhook"
)

func signedAt(url string, allowPrivate bool) spec.Channel {
	return spec.Channel{Webhook: &spec.SignedWebhook{Address: spec.Address{URL: url}, SecretEnv: "S", AllowPrivate: allowPrivate}}
}

func TestSignedWebhook(t *testing.T) {
	if runtime.GOOS == "darwin" && os.Getenv("CI") == "" {
		t.Skip("macOS does not take its roots from SSL_CERT_FILE")
	}
	e := serve(t, httptest.NewTLSServer, 200, "")
	env := envWith(t, "S=hidden")
	wantSaid(t, Send(t.Context(), signedAt(e.URL+"/hidden", false), env, "", sample()), "set allow_private: true")
	mustSend(t, signedAt(e.URL+"/hidden", true), env, sample())

	r := e.only(t)
	r.Body = io.NopCloser(strings.NewReader(r.body))
	fresh := func(context.Context, string, time.Time) (bool, error) { return true, nil }
	key, body, err := webhook.Verifier{Secret: "hidden", Remember: fresh}.Verify(r.Request)
	equal(t, err, nil)
	equal(t, key, "backup.7")
	equal(t, string(body), sampleJSON)
}

func TestLargeMessageStillFitsAWebhook(t *testing.T) {
	long := strings.Repeat("<", 1000)
	for _, count := range []int{60, 300} {
		m := Message{Text: strings.Repeat(long, count), Alerts: slices.Repeat([]event.Notice{{Message: long}}, count)}
		body, err := boundedJSON(m)
		var got Message
		if err != nil || len(body) > webhook.MaxBody || json.Unmarshal(body, &got) != nil {
			t.Fatalf("%d alerts: %d bytes, %v", count, len(body), err)
		}
		equal(t, strings.HasSuffix(got.Alerts[0].Message, cutNote), true)
		equal(t, strings.HasSuffix(got.Text, fmt.Sprintf("first %d of %d alerts]", len(got.Alerts), count)), len(got.Alerts) < count)
		equal(t, m.Alerts[0].Message, long)
	}
}
