package delegation

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"
)

var (
	key    = []byte(strings.Repeat("k", 32))
	now    = time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)
	parent = Scope{Paths: []string{"/src"}, Network: []string{"a.test"}, Tokens: 10, CostUSD: 1}
)

func envelope() Envelope {
	return Envelope{Parent: "job.1", Audience: "child", Expires: now.Add(time.Minute), Scope: parent}
}

func sign(t *testing.T, e Envelope) string {
	t.Helper()
	token, err := Sign(key, parent, e)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

type ledger map[string]time.Time

func (l ledger) spend(id string, expires time.Time) (bool, error) {
	_, seen := l[id]
	l[id] = expires
	return !seen, nil
}

func TestEnvelopeArrivesWholeAndOnce(t *testing.T) {
	spent := ledger{}
	for _, tools := range [][]string{nil, {}, {"Read"}} {
		e := envelope()
		e.ID, e.Tools, e.Paths = "mine", tools, []string{"/src/a/../b"}
		token := sign(t, e)
		got, err := Open(key, token, "child", now, spent.spend)
		if e.Paths[0] != "/src/a/../b" {
			t.Error("Sign changed the caller's paths")
		}
		e.ID, e.Paths = got.ID, []string{"/src/b"}
		if err != nil || !reflect.DeepEqual(got, e) || !spent[got.ID].Equal(e.Expires) {
			t.Errorf("got %+v, %v; want %+v", got, err, e)
		}
		if _, err := Open(key, token, "child", now, spent.spend); !errors.Is(err, ErrSpent) {
			t.Errorf("second use: %v", err)
		}
	}
}

func TestSignRefuses(t *testing.T) {
	for want, spoil := range map[string]func(*Envelope){
		"no audience": func(e *Envelope) { e.Audience = "" },
		"no expiry":   func(e *Envelope) { e.Expires = time.Time{} },
		"wider":       func(e *Envelope) { e.Tokens++ },
		"not UTF-8":   func(e *Envelope) { e.Paths = []string{"/src/caf\xe9"} },
	} {
		e := envelope()
		spoil(&e)
		if token, err := Sign(key, parent, e); token != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %q, %v; want %q", token, err, want)
		}
	}
	if _, err := Sign(key[1:], parent, envelope()); err == nil {
		t.Error("a short key signed")
	}
}

func TestRefusedTokenIsNotSpent(t *testing.T) {
	token, spent := sign(t, envelope()), ledger{}
	refused := func(key []byte, token, audience string, now time.Time, want error) {
		t.Helper()
		if e, err := Open(key, token, audience, now, spent.spend); !errors.Is(err, want) || e.ID != "" || len(spent) > 0 {
			t.Fatalf("%q: got %+v, %v and spent %v; want %v", token, e, err, spent, want)
		}
	}
	refused(key, token, "other", now, ErrAudience)
	refused(key, token, "", now, ErrAudience)
	refused(key, token, "child", now.Add(time.Minute), ErrExpired)
	refused([]byte(strings.Repeat("x", 32)), token, "child", now, ErrSignature)
	refused(key, token+".", "child", now, ErrSignature)
	for i := range token {
		refused(key, token[:i], "child", now, ErrSignature)
		refused(key, token[:i]+string(token[i]^1)+token[i+1:], "child", now, ErrSignature)
	}
}

func TestOpenFailsClosed(t *testing.T) {
	token, full := sign(t, envelope()), errors.New("disk full")
	if _, err := Open(key, token, "child", now, func(string, time.Time) (bool, error) { return true, full }); !errors.Is(err, full) {
		t.Errorf("with a failing store: %v", err)
	}
	if _, err := Open(key, token, "child", now, nil); err == nil {
		t.Error("opened with no store")
	}
	payload := strings.Split(token, ".")[1]
	if _, err := Open(nil, seal(nil, payload), "child", now, ledger{}.spend); err == nil {
		t.Error("opened with no key")
	}
}
