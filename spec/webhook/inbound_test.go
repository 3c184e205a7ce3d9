package webhook

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestIdentifyStandardWebhooks(t *testing.T) {
	// The standard's own test vector.
	const (
		secret    = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
		id        = "msg_p5jXN8AQM9LWM0D4loKWxJek"
		body      = `{"test": 2432232314}`
		signature = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
	)
	for name, c := range map[string]struct {
		id, signature, body string
		late                time.Duration
		want                error
	}{
		"as sent":           {id, signature, body, tolerance, nil},
		"one of several":    {id, "v1,b2xk v1a,b2xk " + signature, body, 0, nil},
		"another body":      {id, signature, body + " ", 0, ErrSignature},
		"another id":        {"msg_2", signature, body, 0, ErrSignature},
		"no signature":      {id, "", body, 0, ErrSignature},
		"late":              {id, signature, body, tolerance + time.Second, ErrStale},
		"early":             {id, signature, body, -tolerance - time.Second, ErrStale},
		"late and unsigned": {id, "v1,b2xk", body, time.Hour, ErrSignature},
	} {
		h := http.Header{headerStandardID: {c.id}, headerTimestamp: {"1614265330"}, headerStandardSignature: {c.signature}}
		got, err := Identify(secret, h, []byte(c.body), time.Unix(1614265330, 0).Add(c.late))
		if !errors.Is(err, c.want) || err == nil && got != id {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}

func TestIdentifyGitHub(t *testing.T) {
	identify := func(signedWith, secret, body string) (string, error) {
		mac, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(sign([]byte(signedWith), []byte(body)), "v1,"))
		return Identify(secret, http.Header{headerGitHubSignature: {"sha256=" + hex.EncodeToString(mac)}}, []byte(body), time.Time{})
	}
	one, err := identify("whsec_!", "whsec_!", `{"v":"1.1614265330.2"}`)
	if other, _ := identify("s", "s", "{}"); err != nil || one == other || other != "sha256-44136fa355b3678a1146ad16f7e8649e" {
		t.Errorf("%q and %q, %v", one, other, err)
	}
	for _, c := range [][3]string{{"other", "s", "{}"}, {"", "", "{}"}, {"s", "s", "msg_1.1614265330.{}"}, {"s", "s", "walle-v1\n1614265330"}} {
		if _, err := identify(c[0], c[1], c[2]); err == nil {
			t.Errorf("took %q", c)
		}
	}
}
