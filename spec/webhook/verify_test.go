package webhook

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"
)

const testSecret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw" // from the Standard Webhooks test vector

func TestSignatures(t *testing.T) {
	secret, err := decodeSecret(testSecret)
	if err != nil {
		t.Fatal(err)
	}
	header := attempt{"1614265330", "NONCE", "msg_p5jXN8AQM9LWM0D4loKWxJek", []byte(`{"test": 2432232314}`)}.header(secret)
	for name, want := range map[string]string{
		"webhook-id":        "msg_p5jXN8AQM9LWM0D4loKWxJek",
		"webhook-timestamp": "1614265330",
		"webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
		"walle-signature":   "v1,UINgX1boYZYvRje8Lg1C9aX5+WaP853psc1C2WvizkA=", // by openssl, from the package comment
	} {
		if got := header.Get(name); got != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
}

func TestStandardIDHasNoDotsAndStaysDistinct(t *testing.T) {
	for key, want := range map[string]string{"a.b": "a%2Eb", "a%2Eb": "a%252Eb", "a_b": "a_b"} {
		if got := (attempt{key: key}).standardID(); got != want {
			t.Errorf("id of %q = %q, want %q", key, got, want)
		}
	}
}

func TestDecodeSecret(t *testing.T) {
	for text, want := range map[string]string{"YWI=": "YWI=", "whsec_YWI=": "ab", "whsec_YWI": "ab", "whsec_!": "", "whsec_": "", "": ""} {
		if got, err := decodeSecret(text); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("decodeSecret(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

type nonces map[string]time.Time

func (n nonces) remember(_ context.Context, nonce string, until time.Time) (bool, error) {
	_, seen := n[nonce]
	n[nonce] = until
	return !seen, nil
}

func signed(sent time.Time, body string) *http.Request {
	a := attempt{strconv.FormatInt(sent.Unix(), 10), "NONCE", "job.1", []byte(body)}
	r := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(a.body))
	r.Header = a.header([]byte("shared"))
	return r
}

func TestVerifyAdmitsOnce(t *testing.T) {
	for _, skew := range []time.Duration{0, -4 * time.Minute, 4 * time.Minute} {
		store, sent := nonces{}, time.Now().Add(skew).Truncate(time.Second)
		v := Verifier{Secret: "shared", Remember: store.remember}
		if key, body, err := v.Verify(signed(sent, "{}")); key != "job.1" || string(body) != "{}" || err != nil {
			t.Fatalf("skew %v: got %q, %q, %v", skew, key, body, err)
		}
		if want := sent.Add(5 * time.Minute); !store["NONCE"].Equal(want) {
			t.Errorf("skew %v: nonce kept until %v, want %v", skew, store["NONCE"], want)
		}
		if _, _, err := v.Verify(signed(sent, "{}")); !errors.Is(err, ErrReplay) {
			t.Errorf("skew %v: replay gave %v", skew, err)
		}
	}
}

func TestVerifyRefusesWithoutRecording(t *testing.T) {
	now := time.Now()
	with := func(name, value string) *http.Request {
		r := signed(now, "{}")
		r.Header.Set(name, value)
		return r
	}
	otherBody := signed(now, "{}")
	otherBody.Body = io.NopCloser(strings.NewReader("[]"))
	for name, c := range map[string]struct {
		request *http.Request
		secret  string
		want    error
	}{
		"body":      {otherBody, "shared", ErrSignature},
		"key":       {with(headerKey, "job.2"), "shared", ErrSignature},
		"nonce":     {with(headerNonce, "OTHER"), "shared", ErrSignature},
		"timestamp": {with(headerTimestamp, strconv.FormatInt(now.Unix()+1, 10)), "shared", ErrSignature},
		"unsigned":  {with(headerSignature, ""), "shared", ErrSignature},
		"secret":    {signed(now, "{}"), "other", ErrSignature},
		"old":       {signed(now.Add(-6*time.Minute), "{}"), "shared", ErrStale},
		"early":     {signed(now.Add(6*time.Minute), "{}"), "shared", ErrStale},
		"far off":   {signed(time.Unix(1<<62, 0), "{}"), "shared", ErrStale},
	} {
		store := nonces{}
		_, body, err := Verifier{Secret: c.secret, Remember: store.remember}.Verify(c.request)
		if !errors.Is(err, c.want) || body != nil || len(store) != 0 {
			t.Errorf("%s: got %q, %v and nonces %v; want %v", name, body, err, store, c.want)
		}
	}
}

func TestVerifyFailsClosed(t *testing.T) {
	broken := func(context.Context, string, time.Time) (bool, error) { return true, errors.New("store is down") }
	for want, c := range map[string]struct {
		verifier Verifier
		body     string
	}{
		"store is down":     {Verifier{"shared", broken}, "{}"},
		"no replay store":   {Verifier{"shared", nil}, "{}"},
		"secret is empty":   {Verifier{"", nonces{}.remember}, "{}"},
		"over 262144 bytes": {Verifier{"shared", nonces{}.remember}, strings.Repeat("1", MaxBody+1)},
	} {
		_, _, err := c.verifier.Verify(signed(time.Now(), c.body))
		wantError(t, err, want)
	}
}
