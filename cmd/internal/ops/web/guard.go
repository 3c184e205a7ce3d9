package web

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/walle/walle/cmd/internal/ops/site"
)

// keyHeader carries a session's second secret. A browser sends a cookie to every
// port of its host, so another server there can learn it; the key is kept in
// localStorage, which no other port can read.
const keyHeader = "X-Walle-Key"

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; font-src 'self'; " +
	"manifest-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

func harden(h http.Header) {
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin") // with none at all, a POST's Origin can be null
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
}

// ParsePublic reads the address at which a reverse proxy shows the server. It is nil for "".
func ParsePublic(text string) (*url.URL, error) {
	if text == "" {
		return nil, nil
	}
	u, err := url.Parse(strings.ToLower(strings.TrimSuffix(text, "/")))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.String() != u.Scheme+"://"+u.Host {
		return nil, site.Usagef("--public-url: %q is not a scheme and a host\n  hint: write it like https://walle.example.com, with no path", text)
	}
	if u.Scheme == "https" { // as a browser writes it
		u.Host = strings.TrimSuffix(u.Host, ":443")
	} else {
		u.Host = strings.TrimSuffix(u.Host, ":80")
	}
	return u, nil
}

func (s *Server) guard(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := s.admit(route.access, r); err != nil {
			writeError(w, err)
			return
		}
		route.serve(s, w, r)
	}
}

func (s *Server) admit(a access, r *http.Request) error {
	switch {
	case a == signed: // it comes through whatever tunnel its sender needs
		return nil
	case !s.knownHost(r.Host):
		return refuse(http.StatusForbidden, "this server does not go by that host name\n  hint: behind a proxy, start it with --public-url")
	case !s.ownOrigin(r):
		return refuse(http.StatusForbidden, "the request comes from another site's page\n  hint: behind a proxy, start the server with --public-url")
	case a == open:
		return nil
	}
	p, found := s.passOf(r)
	switch reads := r.Method == http.MethodGet || r.Method == http.MethodHead; {
	case !found:
		return refuse(http.StatusUnauthorized, "you are not logged in\n  hint: open the link from `walle web link`, or send `walle web token` as a bearer token")
	case !reads && p.Kind == sessionPass && digest(r.Header.Get(keyHeader)) != p.Key:
		return refuse(http.StatusForbidden, "a cookie alone can only read\n  hint: open a fresh link from `walle web link`; a script should send `walle web token` as a bearer token")
	}
	return nil
}

// knownHost refuses any name that a stranger's DNS could point here. An address needs no DNS.
func (s *Server) knownHost(hostPort string) bool {
	host := strings.ToLower((&url.URL{Host: hostPort}).Hostname())
	listening, _, _ := net.SplitHostPort(s.Listen)
	_, err := netip.ParseAddr(host)
	return err == nil || host == "localhost" || host != "" && (strings.EqualFold(host, listening) || s.Public != nil && host == s.Public.Hostname())
}

// ownOrigin passes a request with no Origin, which is a navigation or no browser's.
func (s *Server) ownOrigin(r *http.Request) bool {
	switch origin := strings.ToLower(r.Header.Get("Origin")); {
	case origin == "", s.Public != nil && origin == s.Public.String():
		return true
	case s.Public != nil && strings.EqualFold(r.Host, s.Public.Host):
		return false
	default:
		return origin == "http://"+strings.ToLower(r.Host)
	}
}
