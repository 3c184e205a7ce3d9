package webhook

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const sendTimeout = 30 * time.Second

// A Client sends to one host. It uses no proxy and follows no redirect. It is
// safe for concurrent use.
type Client struct {
	// Host is the one host that a URL may name, with its port unless that is 443.
	Host string
	// Secret signs each request.
	Secret string
	// AllowPrivate lets Host have a private, loopback, link-local or otherwise
	// reserved address.
	AllowPrivate bool

	// RootCAs are the authorities to trust; nil means the system's.
	RootCAs *x509.CertPool

	// Tests replace these two.
	lookUp  func(ctx context.Context, name string) ([]netip.Addr, error)
	dialTCP func(ctx context.Context, address netip.AddrPort) (net.Conn, error)
}

// Check returns the error that Send would give for the secret or the URL. It
// uses no network, so a name with a private address is refused only by Send.
func (c Client) Check(rawURL string) error {
	_, _, err := c.prepare(rawURL)
	return err
}

// Send makes one attempt, of at most 30 seconds, to post a JSON body. Only a 2xx
// answer is success. The idempotency key is 1 to 255 visible ASCII characters; a
// retry must repeat it.
func (c Client) Send(ctx context.Context, rawURL, key string, body []byte) error {
	target, secret, err := c.prepare(rawURL)
	switch {
	case err != nil:
		return err
	case !isToken(key):
		return errors.New("the idempotency key must be 1 to 255 visible ASCII characters")
	case len(body) > MaxBody:
		return fmt.Errorf("the webhook body has %d bytes; send at most %d", len(body), MaxBody)
	case !json.Valid(body):
		return errors.New("the webhook body is not JSON")
	}
	a := attempt{timestamp: strconv.FormatInt(time.Now().Unix(), 10), nonce: rand.Text(), key: key, body: body}
	if err := c.post(ctx, target, a.header(secret), body); err != nil {
		return fmt.Errorf("webhook to %s: %w", target.Host, err)
	}
	return nil
}

func (c Client) prepare(rawURL string) (target *url.URL, secret []byte, err error) {
	target, err = url.Parse(rawURL)
	switch {
	case err != nil, target.Scheme != "https", target.Hostname() == "":
		return nil, nil, errors.New("the webhook URL is not of the form https://host/path")
	case target.User != nil:
		return nil, nil, errors.New("the webhook URL holds credentials; remove them, since the signature identifies the sender")
	case !strings.EqualFold(strings.TrimSuffix(target.Host, ":443"), strings.TrimSuffix(c.Host, ":443")):
		return nil, nil, fmt.Errorf("the webhook URL names %s, but only %q is allowed", target.Host, c.Host)
	}
	if ip, notLiteral := netip.ParseAddr(target.Hostname()); notLiteral == nil {
		if err := c.guard(ip); err != nil {
			return nil, nil, err
		}
	}
	secret, err = decodeSecret(c.Secret)
	return target, secret, err
}

// post uses a bare transport, because an http.Client would follow redirects and
// quote the URL in its errors.
func (c Client) post(ctx context.Context, target *url.URL, header http.Header, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return errors.New("the URL cannot be used in a request")
	}
	request.Header = header
	transport := &http.Transport{
		DialContext:            c.connect,
		TLSClientConfig:        &tls.Config{RootCAs: c.RootCAs},
		DisableKeepAlives:      true,
		MaxResponseHeaderBytes: 64 << 10,
	}
	defer transport.CloseIdleConnections() // also ends a dial that outlives the request
	response, err := transport.RoundTrip(request)
	if err != nil {
		if strings.Contains(err.Error(), "malformed") { // quotes the answer, which may echo the path
			return errors.New("the answer is not HTTP; check the port")
		}
		return err
	}
	defer response.Body.Close()
	return refusal(response.StatusCode)
}

func refusal(status int) error {
	switch status / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("answered %d, and redirects are not followed; use the final URL", status)
	}
	return fmt.Errorf("answered %d %s", status, http.StatusText(status))
}
