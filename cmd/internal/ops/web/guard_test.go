package web

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const okJob = "run: echo hello\n"

// logIn opens a link as a browser would, and returns the cookie and the key.
func (r *rig) logIn(link string) (cookie *http.Cookie, key string) {
	r.Helper()
	u, err := url.Parse(link)
	r.check(err)
	in := r.send(http.MethodGet, u.RequestURI(), "").is(http.StatusSeeOther)
	cookie, err = http.ParseSetCookie(in.header.Get("Set-Cookie"))
	r.check(err)
	return cookie, strings.TrimPrefix(in.header.Get("Location"), "/#key=")
}

func pair(c *http.Cookie) string { return c.Name + "=" + c.Value }

func TestEveryRouteButAFewNeedsALogin(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.yaml": okJob})
	docs, err := os.ReadFile("../../../../docs/api.md")
	r.check(err)
	for _, route := range routes() {
		pattern := route.pattern
		method, path, found := strings.Cut(regexp.MustCompile(`{.*?}`).ReplaceAllString(pattern, "a"), " ")
		if !found {
			method, path = http.MethodGet, method
		}
		if !strings.Contains(string(docs), "/"+filepath.Base(path)) && filepath.Base(path) != "a" && path != "/" {
			t.Errorf("%s is not in the docs", pattern)
		}
		if path == "/" || path == "/assets/" || pattern == "/hooks/{name}" {
			continue
		}
		for _, offered := range [][]string{nil, {"Authorization", "Bearer wrong"}, {"Authorization", "Bearer "}} {
			got := r.send(method, path, "", offered...)
			if got.status != http.StatusUnauthorized || strings.Contains(got.body, r.Source.Recipes) {
				t.Errorf("%s with %q: %d %s", pattern, offered, got.status, got.body)
			}
		}
	}
}

func TestALinkLogsInOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.yaml": okJob})
	path := strings.TrimPrefix(r.link, r.url)
	r.send(http.MethodHead, path, "")
	cookie, key := r.logIn(r.link)
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure {
		t.Errorf("the cookie is %v", cookie)
	}
	if again := r.send(http.MethodGet, path, "").is(http.StatusUnauthorized); again.header.Get("Set-Cookie") != "" {
		t.Error("a used link set a cookie")
	}
	r.send(http.MethodGet, path, "", "Cookie", pair(cookie)).is(http.StatusSeeOther)

	r.stop()
	r.serve()
	r.send(http.MethodGet, "/jobs/a", "", "Cookie", pair(cookie)).is(http.StatusOK, "/assets/app.js")
	r.send(http.MethodGet, "/api/status", "", "Cookie", pair(cookie)).is(http.StatusOK)
	r.send(http.MethodPost, "/api/jobs/a/disable", "", "Cookie", pair(cookie)).is(http.StatusForbidden, "can only read")
	r.send(http.MethodPost, "/api/jobs/a/disable", "", "Authorization", "Bearer "+cookie.Value).is(http.StatusUnauthorized)
	r.send(http.MethodPost, "/api/jobs/a/disable", "", "Cookie", pair(cookie), keyHeader, key).is(http.StatusOK)

	stored, err := os.ReadFile(filepath.Join(r.Source.State, loginsKey+".json"))
	r.check(err)
	for _, secret := range []string{cookie.Value, key, r.token} {
		if strings.Contains(string(stored), secret) {
			t.Errorf("the state holds the secret %s", secret)
		}
	}
	r.send(http.MethodPost, "/api/logout", "", "Cookie", pair(cookie), keyHeader, key).is(http.StatusOK)
	r.send(http.MethodGet, "/api/status", "", "Cookie", pair(cookie)).is(http.StatusUnauthorized)
}

func TestOfThoseWhoRaceForALinkOneWins(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	var in atomic.Int32
	var racers sync.WaitGroup
	for range 8 {
		racers.Go(func() {
			if r.send(http.MethodGet, strings.TrimPrefix(r.link, r.url), "").status == http.StatusSeeOther {
				in.Add(1)
			}
		})
	}
	if racers.Wait(); in.Load() != 1 {
		t.Errorf("%d got in", in.Load())
	}
}

func TestTokensEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	logins := LoginsOf(r.Source.State)
	issued := func(token Token, err error) string {
		r.check(err)
		return token.Token
	}
	gives := func(status int, token string) {
		t.Helper()
		r.send(http.MethodGet, "/api/version", "", "Authorization", "Bearer "+token).is(status)
	}
	replaced, named := issued(logins.Token("ci")), issued(logins.Token("ci"))
	gives(http.StatusUnauthorized, replaced)
	expired, err := logins.issue(pass{Kind: tokenPass, Expires: time.Now().Add(-time.Second)})
	r.check(err)
	gives(http.StatusUnauthorized, expired)

	r.check(logins.update(func(all *passes) error {
		for range 99 {
			all.add(pass{Kind: tokenPass})
		}
		return nil
	}))
	gives(http.StatusOK, r.token)
	issued(logins.Token(""))
	gives(http.StatusUnauthorized, r.token)
	gives(http.StatusOK, named)

	r.check(logins.RevokeAll())
	gives(http.StatusUnauthorized, named)

	r.check(os.WriteFile(filepath.Join(r.Source.State, loginsKey+".json"), []byte("{"), 0o600))
	gives(http.StatusUnauthorized, named)
	gives(http.StatusOK, issued(logins.Token("")))
}

func TestHostAndOrigin(t *testing.T) {
	t.Parallel()
	public, err := ParsePublic("https://Walle.test:443/")
	r := newRig(t, nil, func(c *Config) { c.Public = public })
	r.check(err)
	own := strings.TrimPrefix(r.url, "http://")
	for _, c := range []struct {
		host, origin string
		want         int
	}{
		{own, "", 200}, {own, r.url, 200}, {"localhost:9", "http://localhost:9", 200}, {"[::1]:9", "", 200},
		{"walle.test", "https://walle.test", 200}, {own, "https://walle.test", 200},
		{"other.test", "", 403}, {"localhost.other.test", "", 403}, {"other.test", "http://other.test", 403},
		{own, "http://127.0.0.1:9", 403}, {own, "null", 403}, {"walle.test", "http://walle.test", 403},
	} {
		for _, path := range []string{"/", "/api/version", "/assets/app.js"} {
			if got := r.send(http.MethodGet, path, "", "Authorization", "Bearer "+r.token, "Host", c.host, "Origin", c.origin); got.status != c.want {
				t.Errorf("%s at %s from %q: %d, want %d", path, c.host, c.origin, got.status, c.want)
			}
		}
	}
	if cookie, _ := r.logIn(r.link); !cookie.Secure || !strings.HasPrefix(r.link, "https://walle.test/login?") {
		t.Errorf("behind HTTPS, the link is %s and the cookie %v", r.link, cookie)
	}
	for _, bad := range []string{"walle.test", "ftp://walle.test", "https://walle.test/sub", "https://me@walle.test", "https://"} {
		if _, err := ParsePublic(bad); err == nil {
			t.Errorf("took %q", bad)
		}
	}
}

func TestEveryAnswerIsHardened(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	for path, want := range map[string]string{
		"/": "text/html", "/assets/app.js": "text/javascript", "/assets/app.css": "text/css",
		"/assets/": "application/json", "/assets/none.js": "application/json", "/api/none": "application/json",
	} {
		h := r.get(path).header
		policy := h.Get("Content-Security-Policy")
		if !strings.HasPrefix(h.Get("Content-Type"), want) || h.Get("X-Content-Type-Options") != "nosniff" ||
			!strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: %v", path, h)
		}
	}
	r.send(http.MethodGet, "/assets/app.js", "", "If-None-Match", r.get("/assets/app.js").header.Get("ETag")).is(http.StatusNotModified)
}

func TestBadRequests(t *testing.T) {
	t.Parallel()
	r := newRig(t, map[string]string{"a.yaml": okJob})
	r.get("/api/jobs/aa").is(http.StatusNotFound, `"hint":"did you mean \"a\"?"`)
	r.get("/api/runs/a.7").is(http.StatusNotFound)
	r.get("/api/runs/a/log").is(http.StatusConflict, "has not run yet")
	r.get("/api/runs/..%2F..%2Fweb.1/raw").is(http.StatusNotFound)
	r.get("/api/runs?limit=501").is(http.StatusBadRequest, "from 1 to 500")
	r.get("/api/runs/a.1/log?offset=x").is(http.StatusBadRequest)
	r.get("/api/jobs/a/run").is(http.StatusNotFound)
	r.post("/api/jobs/a/run", `{"form":"a.1"}`).is(http.StatusBadRequest, "unknown field")
	r.post("/api/jobs/a/run", `{} {}`).is(http.StatusBadRequest)
	r.post("/api/jobs/a/run", `{"from":`).is(http.StatusBadRequest)
	r.post("/api/jobs/a/run", `{"from":"`+strings.Repeat("x", maxBodyBytes)+`"}`).is(http.StatusRequestEntityTooLarge)
	r.post("/api/inbox/review", `{"id":"../web/logins"}`).is(http.StatusBadRequest)
	r.post("/api/automations/review", `{"execution_id":"a"}`).is(http.StatusBadRequest)
	r.send(http.MethodGet, "/", "", "Filler", strings.Repeat("x", 2*maxHeaderBytes)).is(http.StatusRequestHeaderFieldsTooLarge)
	r.get("/api/runs").is(http.StatusOK, `"runs":[]`)

	r.check(os.RemoveAll(r.Source.Recipes))
	r.get("/api/overview").is(http.StatusServiceUnavailable, r.Source.Recipes)
}

func TestOnlyLoopbackGoesWithoutAWarning(t *testing.T) {
	for ip, warns := range map[string]bool{"127.0.0.1": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.1": true} {
		if got := exposure(&net.TCPAddr{IP: net.ParseIP(ip)}); (got != "") != warns {
			t.Errorf("%s: %q", ip, got)
		}
	}
}
