package web

import (
	"errors"
	"net/http"
	"strings"

	"github.com/walle/walle/cmd/internal/model/job"
)

// credential returns what a request offers to get in with.
func (s *Server) credential(r *http.Request) (passKind, string) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return tokenPass, strings.TrimSpace(token)
	}
	if cookie, err := r.Cookie(s.cookieName()); err == nil {
		return sessionPass, cookie.Value
	}
	return sessionPass, ""
}

func (s *Server) passOf(r *http.Request) (pass, bool) { return s.logins.find(s.credential(r)) }

// cookieName differs by site, so that servers on two ports do not log each other out.
func (s *Server) cookieName() string { return "walle_" + job.Digest(s.Source.State)[:8] }

func (s *Server) setCookie(w http.ResponseWriter, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(), Value: value, Path: "/", MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.Public != nil && s.Public.Scheme == "https",
	})
}

func (s *Server) login(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodHead { // a preview of the link must not spend it
		return
	}
	cookie, key, err := s.logins.redeem(r.URL.Query().Get("code"))
	switch _, in := s.passOf(r); {
	case err == nil:
		s.setCookie(w, cookie, int(sessionLife.Seconds()))
		http.Redirect(w, r, "/#key="+key, http.StatusSeeOther)
	case !errors.Is(err, errSpent):
		writeError(w, err)
	case in:
		http.Redirect(w, r, "/", http.StatusSeeOther)
	default:
		writePage(w, http.StatusUnauthorized)
	}
}

func (s *Server) logout(w http.ResponseWriter, r *http.Request) {
	if err := s.logins.revoke(s.credential(r)); err != nil {
		writeError(w, err)
		return
	}
	s.setCookie(w, "", -1)
	writeJSON(w, http.StatusOK, struct{}{})
}
