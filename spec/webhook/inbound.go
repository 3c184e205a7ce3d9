package webhook

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const headerGitHubSignature = "X-Hub-Signature-256"

// Identify checks a request from any sender that signs as Standard Webhooks or
// GitHub does, and returns an id that is the same for every copy of its event.
// The caller stops a replay by dropping the ids that it has seen.
//
// GitHub signs only the body, with no time and no id, so its events are known by
// a digest of the body: anyone who saw a request could change its delivery id.
func Identify(secret string, h http.Header, body []byte, now time.Time) (id string, err error) {
	key, err := decodeSecret(secret)
	if secret != "" && h.Get(headerStandardSignature) == "" {
		return identifyGitHub([]byte(secret), h, body) // which knows nothing of whsec_
	} else if err != nil {
		return "", err
	}
	id, timestamp := h.Get(headerStandardID), h.Get(headerTimestamp)
	want, signed := sign(key, fmt.Appendf(nil, "%s.%s.%s", id, timestamp, body)), false
	for offered := range strings.FieldsSeq(h.Get(headerStandardSignature)) { // several, while a sender changes its secret
		signed = hmac.Equal([]byte(offered), []byte(want)) || signed
	}
	if !signed || !isToken(id) {
		return "", ErrSignature
	}
	if seconds, err := strconv.ParseInt(timestamp, 10, 64); err != nil || now.Sub(time.Unix(seconds, 0)).Abs() > tolerance {
		return "", ErrStale
	}
	return id, nil
}

func identifyGitHub(key []byte, h http.Header, body []byte) (string, error) {
	mac := hmac.New(sha256.New, key)
	mac.Write(body)
	if !hmac.Equal([]byte(h.Get(headerGitHubSignature)), []byte("sha256="+hex.EncodeToString(mac.Sum(nil)))) || isSignedText(body) {
		return "", ErrSignature
	}
	digest := sha256.Sum256(body)
	return "sha256-" + hex.EncodeToString(digest[:16]), nil
}

// isSignedText reports whether a body is what another scheme signs. A request that
// was seen once could otherwise be sent again, at any time, as one of GitHub's.
func isSignedText(body []byte) bool {
	id, rest, _ := bytes.Cut(body, []byte("."))
	timestamp, _, found := bytes.Cut(rest, []byte("."))
	_, err := strconv.ParseUint(string(timestamp), 10, 64)
	return found && err == nil && len(timestamp) >= 10 && !bytes.ContainsAny(id, `{["= `) || bytes.HasPrefix(body, []byte("walle-v1\n"))
}
