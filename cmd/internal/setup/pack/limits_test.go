package pack

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/internal/testenv"
)

func TestANameHasUpTo40Characters(t *testing.T) {
	_, fits := Named("recipes", strings.Repeat("a", 40))
	if _, over := Named("recipes", strings.Repeat("a", 41)); fits != nil || over == nil {
		t.Errorf("40 give %v, and 41 give %v", fits, over)
	}
}

func TestACloneHasFiveMinutes(t *testing.T) {
	testenv.Shorten(t, &cloneTimeout, 5*time.Minute)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	t.Setenv("no_proxy", "*")
	if _, _, err := (Origin{Source: silent.URL}).clone(t.Context()); err == nil || !strings.Contains(err.Error(), "git took over") {
		t.Errorf("a server that never answers gives %v", err)
	}
}
