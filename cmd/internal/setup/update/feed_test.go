package update

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/internal/mockfeed"
	"github.com/walle/walle/spec"
)

func TestChannels(t *testing.T) {
	for _, c := range []struct{ feed, stable, beta string }{
		{`[]`, "", ""},
		{`[{"tag_name": "v1.9.0"}, {"tag_name": "v1.10.0"}, {"tag_name": "1.2.0"}]`, "1.10.0", "1.10.0"},
		{`[{"tag_name": "v2.0.0-beta.2"}, {"tag_name": "v2.0.0-beta.10"}, {"tag_name": "v1.0.0"}]`, "1.0.0", "2.0.0-beta.10"},
		{`[{"tag_name": "v2.0.0-rc.1", "prerelease": true}, {"tag_name": "v2.0.0"}]`, "2.0.0", "2.0.0"},
		{`[{"tag_name": "v2.0.0", "prerelease": true}, {"tag_name": "v3.0.0", "draft": true}]`, "", "2.0.0"},
		{`[{"tag_name": "nightly"}, {"tag_name": "v9"}, {"tag_name": "v9.1"}, {"tag_name": "v9.0.0/../x"}, {}]`, "", ""},
	} {
		var all []Release
		if err := json.Unmarshal([]byte(c.feed), &all); err != nil {
			t.Fatal(err)
		}
		if stable, beta := latest(all, false).Version, latest(all, true).Version; stable != c.stable || beta != c.beta {
			t.Errorf("%s: stable is %q and beta %q", c.feed, stable, beta)
		}
	}
}

func TestABuildWithNoVersionTakesNoRelease(t *testing.T) {
	r := newRig(t)
	r.Version = "devel"
	r.feed.Publish("1.1.0", program("1.1.0", ""))
	r.wantError(r.install(), "not newer")
}

func TestAFailedCheckKeepsTheLastAnswer(t *testing.T) {
	r := newRig(t)
	r.Feed += "?token=s3cret"
	r.feed.Publish("1.1.0", nil)
	_, err := r.Check(context.Background())
	r.check(err)
	first, _ := r.Status()
	for want, body := range map[string][]byte{
		"404 Not Found":      nil,
		"not a list":         []byte(`{"message": "slow down"}`),
		"a list of releases": []byte("null"),
		"over 8 MiB":         bytes.Repeat([]byte(" "), maxFeedBytes+1),
	} {
		r.feed.Put(mockfeed.List, body)
		_, err := r.Check(context.Background())
		r.wantError(err, want)
		if s, _ := r.Status(); s.Stable != "1.1.0" || !s.CheckedAt.Equal(first.CheckedAt) || !strings.Contains(s.Error, want) || strings.Contains(s.Error, "s3cret") {
			t.Errorf("after %q the status is %+v", want, s)
		}
	}
	r.Feed += "x"
	if s, _ := r.Status(); s != (Status{}) {
		t.Errorf("another feed has the answer %+v", s)
	}
}

func TestPlainHTTPStaysOnThisMachine(t *testing.T) {
	for _, c := range []struct {
		feed, address string
		allowed       bool
	}{
		{"https://a.example/r", "https://b.example/f", true},
		{"http://localhost:1/r", "http://[::1]:2/f", true},
		{"http://LOCALHOST/r", "http://LOCALHOST/f", true},
		{"http://a.example/r", "http://a.example/r", false},
		{"https://a.example/r", "http://127.0.0.1/f", false},
		{"http://127.0.0.1/r", "http://127.0.0.1.example/f", false},
		{"http://127.0.0.1/r", "file:///walle.tar.gz", false},
	} {
		request, _ := http.NewRequest(http.MethodGet, c.address, nil)
		if err := (&Updater{Update: spec.Update{Feed: c.feed}}).admit(request, nil); (err == nil) != c.allowed {
			t.Errorf("%s from the feed %s: %v", c.address, c.feed, err)
		}
	}
}

func TestRedirectsEnd(t *testing.T) {
	r := newRig(t)
	circle := httptest.NewServer(http.RedirectHandler("/again", http.StatusFound))
	defer circle.Close()
	r.Feed = circle.URL
	_, err := r.Check(context.Background())
	r.wantError(err, "redirects more than 5 times")
}

func TestTheDailyCheck(t *testing.T) {
	r := newRig(t)
	ticks := func(at time.Duration, wantAsked int) {
		t.Helper()
		r.Ledger.Clock = clock.Clock(at)
		var all sync.WaitGroup
		for range 4 {
			all.Go(func() {
				if err := Chores("1.0.0")[1].Do(r.Ledger, r.Recipes); err != nil {
					t.Error(err)
				}
			})
		}
		if all.Wait(); r.feed.Asked() != wantAsked {
			t.Errorf("at %s the feed has been asked %d times, not %d", at, r.feed.Asked(), wantAsked)
		}
	}
	r.check(r.Ledger.KeepSettings(spec.Settings{Update: r.Update}))
	ticks(0, 0)
	r.CheckDaily = true
	r.check(r.Ledger.KeepSettings(spec.Settings{Update: r.Update}))
	ticks(0, 1)
	ticks(24*time.Hour-time.Minute, 1)
	r.feed.Put(mockfeed.List, nil)
	ticks(24*time.Hour+time.Minute, 2)
	ticks(26*time.Hour, 2) // a failure counts too
	ticks(-100*time.Hour, 3)
}
