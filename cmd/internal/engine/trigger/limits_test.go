package trigger

import (
	"net/http/httptest"
	"testing"
	"time"

	"github.com/walle/walle/internal/testenv"
	"github.com/walle/walle/spec"
)

func TestAPageGetsTwentySeconds(t *testing.T) {
	waited := testenv.Patience(t, func(t *testing.T, url string) {
		_, err := Look(t.Context(), spec.Trigger{Page: &spec.Watch{Target: url}})
		wantError(t, err, "did not arrive within 20s")
	})
	if waited != 20*time.Second {
		t.Errorf("it waited %v", waited)
	}
}

func TestAPageMayRedirectTenTimes(t *testing.T) {
	server := httptest.NewServer(testenv.Redirects(page))
	defer server.Close()
	for path, want := range map[string]bool{"/10": true, "/11": false} {
		if _, err := Look(t.Context(), spec.Trigger{Page: &spec.Watch{Target: server.URL + path, MaxBytes: 100}}); (err == nil) != want {
			t.Errorf("%s gives %v", path, err)
		}
	}
}
