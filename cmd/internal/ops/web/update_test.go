package web

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/walle/walle/internal/mockfeed"
)

func TestUpdateShowsTheLastCheck(t *testing.T) {
	t.Parallel()
	r, feed := newRig(t, nil), mockfeed.New(t)
	r.get("/api/update").is(http.StatusOK, `"status":"no_feed"`)
	r.post("/api/update/check", "").is(http.StatusConflict, "update.feed")
	r.get("/api/update").is(http.StatusOK, `"error":null`)

	r.write("settings.yaml", feed.Settings())
	if r.get("/api/update").is(http.StatusOK, `"status":"unchecked"`, `"checked_at":null`); feed.Asked() > 0 {
		t.Error("a GET asked the feed")
	}
	r.post("/api/update/check", "").is(http.StatusOK, `"status":"no_release"`)
	feed.Publish("1.2.3", nil)
	r.post("/api/update/check", "").is(http.StatusOK, `"status":"up_to_date"`)
	r.post("/api/update/install", `{"expect":"1.2.3"}`).is(http.StatusConflict, "check again")
	r.post("/api/update/install", `{"expect":"--rollback"}`).is(http.StatusBadRequest)

	feed.Put(mockfeed.List, nil)
	r.post("/api/update/check", "").is(http.StatusConflict, "404")
	r.get("/api/update").is(http.StatusOK, `"status":"check_failed","latest":"1.2.3"`, "404")
}

func TestUpdateAsksAFleetNothing(t *testing.T) {
	t.Parallel()
	gone := httptest.NewServer(nil)
	gone.Close()
	r := newRig(t, map[string]string{"settings.yaml": "kind: Settings\nfleet: {endpoints: [" + gone.URL + "]}"})
	r.get("/api/overview").is(http.StatusServiceUnavailable)
	r.get("/api/update").is(http.StatusOK, `"status":"no_feed"`)
}

func TestAnUnversionedBuildIsOfferedNothing(t *testing.T) {
	t.Parallel()
	feed := mockfeed.New(t)
	feed.Publish("1.2.3", nil)
	r := newRig(t, map[string]string{"settings.yaml": feed.Settings()}, func(c *Config) { c.Version = "devel" })
	r.post("/api/update/check", "").is(http.StatusOK, `"status":"unversioned"`, `"available":false`)
}

func TestARelayedRequestInstallsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Proto", "Via", "X-Real-IP", "CF-Connecting-IP", "True-Client-IP", "Tailscale-User-Login"} {
		r.send(http.MethodPost, "/api/update/install", "", "Authorization", "Bearer "+r.token, name, "127.0.0.1").is(http.StatusForbidden, "no proxy between")
	}
	public, _ := ParsePublic("https://walle.example.com")
	for _, c := range []struct {
		config     Config
		peer, host string
		relayed    bool
	}{
		{Config{}, "127.0.0.1:9", "localhost:7411", false},
		{Config{}, "[::1]:9", "[::1]:7411", false},
		{Config{}, "192.0.2.1:9", "localhost:7411", true},
		{Config{}, "127.0.0.1:9", "192.0.2.2:7411", true},
		{Config{Public: public}, "127.0.0.1:9", "localhost:7411", true},
	} {
		request := httptest.NewRequest(http.MethodPost, "/", nil)
		request.RemoteAddr, request.Host = c.peer, c.host
		if got := (&Server{Config: c.config}).relayed(request); got != c.relayed {
			t.Errorf("%+v: relayed is %v", c, got)
		}
	}
}
