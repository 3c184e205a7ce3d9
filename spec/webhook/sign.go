// Package webhook sends signed JSON to one HTTPS host, and verifies it on
// arrival. It must not reach any other host, retry, or put the secret or the
// URL's path or query in an error.
//
// A request is a POST with these headers:
//
//	Idempotency-Key    the sender's key, the same in every attempt
//	Webhook-Timestamp  Unix seconds, new in each attempt
//	Walle-Nonce        random, new in each attempt
//	Walle-Signature    "v1," and the signature of the five lines below
//	Webhook-Id         the key, with "%" as "%25" and "." as "%2E"
//	Webhook-Signature  "v1," and the signature of id.timestamp.body
//
// The three Webhook headers follow Standard Webhooks, so its libraries can check
// them. Walle-Signature also covers the nonce, which tells a replay from a retry.
// It signs these lines, joined by "\n", with none at the end:
//
//	walle-v1
//	the timestamp
//	the nonce
//	the SHA-256 of the body, in lower-case hex
//	the idempotency key
//
// A signature is HMAC-SHA256 in standard base64. A secret that starts with
// "whsec_" stands for the bytes that the rest encodes in base64; any other is
// used as it is.
package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// MaxBody is the size in bytes of the largest body that is sent or verified.
const MaxBody = 256 << 10

const (
	headerKey               = "Idempotency-Key"
	headerTimestamp         = "Webhook-Timestamp"
	headerNonce             = "Walle-Nonce"
	headerSignature         = "Walle-Signature"
	headerStandardID        = "Webhook-Id"
	headerStandardSignature = "Webhook-Signature"
)

// An attempt is all that is signed. No header can hold a line break, so no two
// attempts sign the same text.
type attempt struct {
	timestamp, nonce, key string
	body                  []byte
}

func (a attempt) header(secret []byte) http.Header {
	return http.Header{
		"Content-Type":          {"application/json"},
		headerKey:               {a.key},
		headerTimestamp:         {a.timestamp},
		headerNonce:             {a.nonce},
		headerSignature:         {a.signature(secret)},
		headerStandardID:        {a.standardID()},
		headerStandardSignature: {sign(secret, fmt.Appendf(nil, "%s.%s.%s", a.standardID(), a.timestamp, a.body))},
	}
}

func (a attempt) signature(secret []byte) string {
	return sign(secret, fmt.Appendf(nil, "walle-v1\n%s\n%s\n%x\n%s", a.timestamp, a.nonce, sha256.Sum256(a.body), a.key))
}

// standardID has no dot, which is the standard's separator, and differs whenever keys do.
func (a attempt) standardID() string {
	return strings.NewReplacer("%", "%25", ".", "%2E").Replace(a.key)
}

func sign(secret, text []byte) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write(text)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func decodeSecret(text string) ([]byte, error) {
	secret := []byte(text)
	if encoded, ok := strings.CutPrefix(text, "whsec_"); ok {
		var err error
		if secret, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=")); err != nil {
			return nil, errors.New("the webhook secret starts with whsec_ but the rest is not base64; copy it again")
		}
	}
	if len(secret) == 0 {
		return nil, errors.New("the webhook secret is empty; give both sides the same random text")
	}
	return secret, nil
}

// isToken reports whether text passes through a header unchanged.
func isToken(text string) bool {
	return text != "" && len(text) <= 255 && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}
