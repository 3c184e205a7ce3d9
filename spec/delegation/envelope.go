package delegation

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The reasons for which Open refuses a token.
var (
	ErrSignature = errors.New("the delegation's signature is missing or wrong")
	ErrAudience  = errors.New("the delegation is meant for another audience")
	ErrExpired   = errors.New("the delegation has expired; ask for a new one")
	ErrSpent     = errors.New("the delegation was used before; ask for a new one")
)

// format starts every token. It is signed too, so that nothing else signed
// with the same key can pass for one.
const format = "walle-delegation-1."

// An Envelope is a Scope on its way from a parent to a child.
type Envelope struct {
	ID       string    `json:"id"`
	Parent   string    `json:"parent"`   // who delegates
	Audience string    `json:"audience"` // who may open it
	Expires  time.Time `json:"expires"`
	Scope
}

// Sign returns a token that holds e, with its paths cleaned and a new random ID
// in place of any that it had. It refuses a scope that is not within parent, a
// key of under 32 bytes, and an envelope with no audience or no expiry.
//
// Anyone can read a token. It is safe in a URL or an environment variable.
func Sign(key []byte, parent Scope, e Envelope) (token string, err error) {
	switch {
	case len(key) < sha256.Size:
		return "", shortKey(key)
	case e.Audience == "":
		return "", errors.New("the delegation has no audience; say who may open it")
	case e.Expires.IsZero():
		return "", errors.New("the delegation has no expiry; say until when it may be opened")
	}
	if err := e.Within(parent); err != nil {
		return "", err
	}
	e.ID, e.Expires = rand.Text(), e.Expires.UTC()
	// The child gets the paths that were judged: after a link, ".." leads elsewhere.
	e.Paths = slices.Clone(e.Paths)
	for i, path := range e.Paths {
		e.Paths[i] = filepath.Clean(path)
	}
	payload, err := json.Marshal(e)
	if err != nil {
		return "", fmt.Errorf("cannot encode the delegation: %w", err)
	}
	if bytes.Contains(payload, []byte(`\ufffd`)) { // what JSON makes of such bytes, which would name something else
		return "", errors.New("the delegation holds text that is not UTF-8; rename what it refers to")
	}
	return seal(key, base64.RawURLEncoding.EncodeToString(payload)), nil
}

// Open returns the envelope in a token that was signed with key, is meant for
// audience, has not expired by now and has not been opened before.
//
// In one atomic step, spend keeps an id at least until it expires and reports
// whether it was new. It sees only tokens that are good in every other way, so a
// stranger can neither fill its store nor use up another's token.
func Open(key []byte, token, audience string, now time.Time, spend func(id string, expires time.Time) (fresh bool, err error)) (Envelope, error) {
	e, err := unseal(key, token)
	switch {
	case err != nil:
		return Envelope{}, err
	case e.Audience != audience:
		return Envelope{}, ErrAudience
	case !now.Before(e.Expires):
		return Envelope{}, ErrExpired
	case spend == nil:
		return Envelope{}, errors.New("cannot tell whether the delegation was used before; give Open a spend function")
	}
	switch fresh, err := spend(e.ID, e.Expires); {
	case err != nil:
		return Envelope{}, fmt.Errorf("cannot record the use of the delegation: %w", err)
	case !fresh:
		return Envelope{}, ErrSpent
	}
	return e, nil
}

func seal(key []byte, payload string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(format + payload))
	return format + payload + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// unseal decodes nothing until the whole token is known to be genuine.
func unseal(key []byte, token string) (e Envelope, err error) {
	if len(key) < sha256.Size {
		return e, shortKey(key)
	}
	payload, _, _ := strings.Cut(strings.TrimPrefix(token, format), ".")
	if !hmac.Equal([]byte(token), []byte(seal(key, payload))) {
		return e, ErrSignature
	}
	data, err := base64.RawURLEncoding.DecodeString(payload)
	if err == nil {
		err = json.Unmarshal(data, &e)
	}
	if err != nil {
		return e, fmt.Errorf("cannot decode the delegation: %w", err)
	}
	return e, nil
}

func shortKey(key []byte) error {
	return fmt.Errorf("the delegation key has %d bytes; use at least %d random ones", len(key), sha256.Size)
}
