package trigger

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/mask"
)

const (
	pageTimeout  = 20 * time.Second
	maxRedirects = 10
)

func lookAtPage(ctx context.Context, w watch, timeout time.Duration) (Sight, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, w.Target, nil)
	if err != nil || req.URL.Host == "" || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		// It is not quoted, as there is no telling which part of it is secret.
		return Sight{}, errors.New("the page's address is not a valid URL; write it as https://host/path")
	}
	shown := mask.URL(w.Target)
	sight, err := fetch(w, req, timeout)
	if err != nil {
		return Sight{}, fmt.Errorf("cannot watch %s: %w", shown, err)
	}
	sight.Detail.Target = shown
	return sight, nil
}

func fetch(w watch, req *http.Request, timeout time.Duration) (Sight, error) {
	req.Close = true // the next look is minutes away
	req.Header.Set("User-Agent", "walle")
	client := http.Client{Timeout: timeout, CheckRedirect: redirect}
	resp, err := client.Do(req)
	if err != nil {
		return Sight{}, explain(req.Context(), err, timeout)
	}
	defer resp.Body.Close()
	switch code := resp.StatusCode; {
	case code == http.StatusNotFound, code == http.StatusGone:
		return Sight{}, nil
	case code/100 != 2:
		return Sight{}, refusal(code)
	}
	sight, err := examine(w, resp.Body)
	if _, tooLarge := errors.AsType[sizeError](err); err != nil && !tooLarge {
		err = explain(req.Context(), err, timeout)
	}
	return sight, err
}

func redirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	}
	next.Header.Del("Referer") // it would hand the query to another site
	return nil
}

func refusal(code int) error {
	fix := "check the address"
	switch {
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		fix = "check the credentials in the address"
	case code == http.StatusTooManyRequests:
		fix = "look less often, with a longer every"
	case code >= 500:
		fix = "check that the site is up"
	}
	return fmt.Errorf("the server answered %s; %s", strings.TrimSpace(fmt.Sprint(code, " ", http.StatusText(code))), fix)
}

// explain words a failed exchange without any URL, which net/http puts in quotes.
func explain(ctx context.Context, err error, timeout time.Duration) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("it did not arrive within %s; check the network, and that the site is up", timeout)
	}
	if cert, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("its certificate is not trusted (%w); renew it, or install its authority on this machine", cert.Err)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	cause, _, _ := strings.Cut(err.Error(), ` "`)
	return fmt.Errorf("%s; check the address and the network", cause)
}
