package trigger

import (
	"compress/gzip"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/spec"
)

const page = "release v1.2 is out"

func serve(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path[1:]; path {
	case "private":
		if _, password, _ := r.BasicAuth(); password != "fake-pw" || r.FormValue("key") != "fake-key" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, page)
	case "public":
		_, _ = io.WriteString(w, page+r.Referer())
	case "moved":
		http.Redirect(w, r, "/public", http.StatusFound)
	case "loop":
		http.Redirect(w, r, r.RequestURI, http.StatusFound)
	case "astray":
		w.Header().Set("Location", "/%zz?"+r.URL.RawQuery)
		w.WriteHeader(http.StatusFound)
	case "packed":
		w.Header().Set("Content-Encoding", "gzip")
		z := gzip.NewWriter(w)
		_, _ = z.Write(make([]byte, 5000))
		z.Close()
	case "cut":
		w.Header().Set("Content-Length", "50")
	case "stalled":
		w.(http.Flusher).Flush()
		fallthrough
	case "silent":
		<-r.Context().Done()
	default:
		code, _ := strconv.Atoi(path)
		w.WriteHeader(code)
	}
}

func newServer(t *testing.T) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(serve))
	t.Cleanup(server.Close)
	return server
}

func withSecrets(address string) string {
	return strings.Replace(address, "://", "://fake-user:fake-pw@", 1) + "?key=fake-key#fake-part"
}

func TestPage(t *testing.T) {
	base := newServer(t).URL
	read := func(match string) Detail { return Detail{Size: int64(len(page)), SHA256: digest(page), Match: match} }
	for w, want := range map[*spec.Watch]Sight{
		{Target: "/private"}:                     {Holds: true, Detail: read("")},
		{Target: "/private", Changed: true}:      {Holds: true, Mark: digest(page), Detail: read("")},
		{Target: "/private", Contains: "is out"}: {Holds: true, Detail: read("is out")},
		{Target: "/private", Contains: "v2"}:     {Detail: read("")},
		{Target: "/moved", Regex: `v[\d.]+`}:     {Holds: true, Detail: read("v1.2")},
		{Target: "/404"}:                         {},
		{Target: "/410", Changed: true}:          {},
	} {
		want.Detail.Target = base + w.Target
		w.Target, w.MaxBytes = withSecrets(base+w.Target), 100
		if got, err := Look(t.Context(), spec.Trigger{Page: w}); err != nil || got != want {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestPageErrorsHoldNoSecrets(t *testing.T) {
	base := newServer(t).URL
	untrusted := httptest.NewUnstartedServer(http.HandlerFunc(serve))
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	closed := newServer(t)
	closed.Close()
	for address, want := range map[string]string{
		base + "/403":    "cannot watch " + base + "/403: the server answered 403 Forbidden; check the credentials",
		base + "/429":    "look less often",
		base + "/503":    "check that the site is up",
		base + "/loop":   "redirects more than 10 times",
		base + "/astray": "Location",
		base + "/packed": "larger than 100 bytes; raise max_bytes",
		base + "/cut":    "unexpected EOF",
		base + "/%zz":    "not a valid URL",
		"file:///page":   "not a valid URL",
		untrusted.URL:    "certificate is not trusted",
		closed.URL:       "connection refused",
	} {
		_, err := Look(t.Context(), spec.Trigger{Page: &spec.Watch{Target: withSecrets(address), MaxBytes: 100}})
		wantError(t, err, want)
		if strings.Contains(err.Error(), "fake-") {
			t.Errorf("a secret shows in %q", err)
		}
	}
}

func TestSlowPage(t *testing.T) {
	base := newServer(t).URL
	for _, path := range []string{"/silent", "/stalled"} {
		_, err := lookAtPage(t.Context(), watch{Watch: spec.Watch{Target: base + path, MaxBytes: 100}}, 50*time.Millisecond)
		wantError(t, err, "did not arrive within 50ms")
	}
}
