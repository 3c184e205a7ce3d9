package webhook

import (
	"context"
	"crypto/hmac"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

const tolerance = 5 * time.Minute

// The reasons for which Verify refuses a request.
var (
	ErrSignature = errors.New("the webhook signature is missing or wrong")
	ErrStale     = errors.New("the webhook timestamp is over 5 minutes from now; check both clocks")
	ErrReplay    = errors.New("the webhook request was seen before")
)

// A Verifier checks requests from a Client.
type Verifier struct {
	// Secret is the sender's.
	Secret string
	// Remember is the replay store. In one atomic step, it keeps a nonce at least
	// until the given time and reports whether it was new. It sees only requests
	// that are signed and recent, so a stranger cannot fill it.
	Remember func(ctx context.Context, nonce string, until time.Time) (fresh bool, err error)
}

// Verify reads a request and returns its idempotency key and body, if it is
// signed, within 5 minutes of now and not a replay. A sender's retry is no
// replay: it passes, with the same key.
func (v Verifier) Verify(r *http.Request) (key string, body []byte, err error) {
	secret, err := decodeSecret(v.Secret)
	if err != nil {
		return "", nil, err
	}
	if v.Remember == nil {
		return "", nil, errors.New("the webhook verifier has no replay store; set Remember")
	}
	a, err := readAttempt(r)
	if err != nil {
		return "", nil, err
	}
	if !hmac.Equal([]byte(r.Header.Get(headerSignature)), []byte(a.signature(secret))) {
		return "", nil, ErrSignature
	}
	if err := v.admit(r.Context(), a); err != nil {
		return "", nil, err
	}
	return a.key, a.body, nil
}

func readAttempt(r *http.Request) (attempt, error) {
	a := attempt{timestamp: r.Header.Get(headerTimestamp), nonce: r.Header.Get(headerNonce), key: r.Header.Get(headerKey)}
	if !isToken(a.timestamp) || !isToken(a.nonce) || !isToken(a.key) || r.Body == nil {
		return a, ErrSignature
	}
	var err error
	if a.body, err = io.ReadAll(io.LimitReader(r.Body, MaxBody+1)); err != nil {
		return a, fmt.Errorf("cannot read the webhook body: %w", err)
	}
	if len(a.body) > MaxBody {
		return a, fmt.Errorf("the webhook body is over %d bytes", MaxBody)
	}
	return a, nil
}

func (v Verifier) admit(ctx context.Context, a attempt) error {
	seconds, err := strconv.ParseInt(a.timestamp, 10, 64)
	sent := time.Unix(seconds, 0)
	if err != nil || time.Since(sent).Abs() > tolerance {
		return ErrStale
	}
	fresh, err := v.Remember(ctx, a.nonce, sent.Add(tolerance))
	if err != nil {
		return fmt.Errorf("cannot record the webhook nonce: %w", err)
	}
	if !fresh {
		return ErrReplay
	}
	return nil
}
