package proof

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/walle/walle/spec"
)

const (
	httpTimeout = 30 * time.Second
	maxBody     = 1 << 20
)

// verifyHTTP follows no redirect: a login page that answers 200 proves nothing.
func verifyHTTP(ctx context.Context, p spec.Proof) (ok bool, detail string) {
	ctx, cancel := context.WithTimeout(ctx, httpTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, p.HTTP, nil)
	if err != nil || req.URL.Host == "" {
		return false, "the URL is not valid; write it as https://host/path"
	}
	if user := req.URL.User; user != nil {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	req.Close = true
	// A Client would put the whole URL into its errors.
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return false, "got no answer: " + cause(err, req.URL)
	}
	defer resp.Body.Close()
	return judge(resp, p)
}

func judge(resp *http.Response, p spec.Proof) (ok bool, detail string) {
	answered := fmt.Sprintf("answered %d", resp.StatusCode)
	switch {
	case p.Status != 0 && resp.StatusCode != p.Status:
		return false, fmt.Sprintf("%s, not %d", answered, p.Status)
	case p.Status == 0 && resp.StatusCode/100 == 3:
		return false, answered + ", not 2xx; redirects are not followed, so give the final URL"
	case p.Status == 0 && resp.StatusCode/100 != 2:
		return false, answered + ", not 2xx"
	case p.Contains == "":
		return true, answered
	}
	search := &finder{text: []byte(p.Contains)}
	n, err := io.Copy(search, io.LimitReader(resp.Body, maxBody))
	switch {
	case search.found:
		return true, fmt.Sprintf("%s, with %q", answered, p.Contains)
	case err != nil:
		return false, fmt.Sprintf("%s, but its body broke off: %s", answered, cause(err, resp.Request.URL))
	case n == maxBody:
		return false, fmt.Sprintf("%s, but the first 1 MiB of its body does not contain %q", answered, p.Contains)
	}
	return false, fmt.Sprintf("%s, but its body does not contain %q", answered, p.Contains)
}

// cause allows for an error that quotes a broken server, which quoted the request.
func cause(err error, u *url.URL) string {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "timed out"
	case u.RawQuery == "":
		return err.Error()
	}
	return strings.ReplaceAll(err.Error(), "?"+u.RawQuery, "")
}
