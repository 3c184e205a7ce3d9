package web

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/state"
)

func TestHowLongEachPassLasts(t *testing.T) {
	logins := Logins{store: state.Open(t.TempDir())}
	lasts := func(kind passKind, secret string, want time.Duration) {
		t.Helper()
		if p, _ := logins.find(kind, secret); time.Until(p.Expires).Round(time.Hour) != want {
			t.Errorf("a %v lasts until %v, want %v", kind, p.Expires, want)
		}
	}
	token, tokenErr := logins.Token("")
	link, linkErr := logins.link("")
	_, code, _ := strings.Cut(link.URL, "=")
	lasts(tokenPass, token.Token, 24*time.Hour)
	lasts(linkPass, code, time.Hour)
	cookie, _, err := logins.redeem(code)
	lasts(sessionPass, cookie, 30*24*time.Hour)
	if err := errors.Join(tokenErr, linkErr, err); err != nil {
		t.Error(err)
	}
}
