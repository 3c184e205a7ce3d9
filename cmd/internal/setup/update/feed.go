package update

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"golang.org/x/mod/semver"

	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/internal/host"
)

const (
	maxFeedBytes = 8 << 20
	maxRedirects = 5
)

// errNoFeed means that neither the build nor the Settings say where releases are.
var errNoFeed = errors.New("this walle was built with no feed of releases\n  hint: set update.feed and update.public_key in Settings")

// A Release is what a feed lists. None of it is signed, so none is trusted.
type Release struct {
	Version    string `json:"tag_name"`
	Draft      bool   `json:"draft"`
	Prerelease bool   `json:"prerelease"`
	Assets     []struct {
		Name string `json:"name"`
		URL  string `json:"browser_download_url"`
	} `json:"assets"`
}

func (u *Updater) releases(ctx context.Context) ([]Release, error) {
	text, err := u.fetch(ctx, u.Feed, maxFeedBytes)
	if err != nil {
		return nil, err
	}
	var all []Release
	if err := json.Unmarshal(text, &all); err != nil || all == nil {
		return nil, fmt.Errorf("%s is not a list of releases\n  hint: on GitHub, the address ends in /releases", mask.URL(u.Feed))
	}
	return all, nil
}

// latest returns the highest release of a channel, or one with no version.
func latest(all []Release, beta bool) (best Release) {
	for _, r := range all {
		r.Version = Bare(r.Version)
		early := r.Prerelease || semver.Prerelease("v"+r.Version) != ""
		if Valid(r.Version) && !r.Draft && (beta || !early) && after(r.Version, best.Version) {
			best = r
		}
	}
	return best
}

func (u *Updater) fetch(ctx context.Context, address string, limit int64) ([]byte, error) {
	body, err := u.get(ctx, address, limit)
	if wrapped, ok := errors.AsType[*url.Error](err); ok { // which quotes all of the address
		err = wrapped.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot get %s: %w", mask.URL(address), err)
	}
	return body, nil
}

func (u *Updater) get(ctx context.Context, address string, limit int64) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "walle/"+u.Version)
	if err := u.admit(request, nil); err != nil {
		return nil, err
	}
	response, err := (&http.Client{CheckRedirect: u.admit}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the answer was %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	if int64(len(body)) > limit {
		return nil, fmt.Errorf("it is over %d MiB", limit>>20)
	}
	return body, err
}

// admit allows plain http only from this machine to this machine, so that a feed
// elsewhere can neither drop TLS nor aim walle at a local server.
func (u *Updater) admit(r *http.Request, earlier []*http.Request) error {
	r.Header.Del("Referer") // it would tell the next host the feed's query
	feed, err := url.Parse(u.Feed)
	switch {
	case len(earlier) > maxRedirects:
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	case r.URL.Scheme == "https", r.URL.Scheme == "http" && loopback(r.URL) && err == nil && loopback(feed):
		return nil
	}
	return errors.New("only https is allowed, or http between a feed and files that are both on this machine")
}

func loopback(address *url.URL) bool { return host.Loopback(address.Hostname()) }
