package channel

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const maxAnswer = 64 << 10

func isHTTP(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// request returns the body of a 2xx answer. It follows no redirect, which would
// turn a POST into a GET that succeeds without the message.
func request(ctx context.Context, method, target string, header http.Header, body io.Reader) ([]byte, error) {
	r, err := http.NewRequestWithContext(ctx, method, target, body)
	if err != nil {
		return nil, err
	}
	r.Header, r.Close = header, true
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.URL.Host, errors.Unwrap(err)) // the wrapper only adds the URL
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer)) // the status has settled the outcome
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("%s answered %s%s", r.URL.Host, response.Status, explanation(response, answer))
	}
	return answer, nil
}

func explanation(response *http.Response, answer []byte) string {
	switch {
	case response.StatusCode/100 == 3:
		return "; redirects are not followed, so use the final URL"
	case len(bytes.TrimSpace(answer)) == 0, strings.Contains(response.Header.Get("Content-Type"), "html"):
		return ""
	}
	return ": " + string(answer)
}

func postJSON(ctx context.Context, target string, header http.Header, payload any) ([]byte, error) {
	body, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	header.Set("Content-Type", "application/json")
	return request(ctx, http.MethodPost, target, header, bytes.NewReader(body))
}
