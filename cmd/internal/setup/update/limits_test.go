package update

import (
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/internal/testenv"
)

func TestHowLongASilentServerIsWaitedFor(t *testing.T) {
	r := newRig(t)
	check := testenv.Patience(t, func(t *testing.T, _ string) { _, _ = r.Check(t.Context()) })
	r.feed.Publish("2.0.0", nil)
	release, err := r.Check(t.Context())
	r.check(err)
	download := testenv.Patience(t, func(t *testing.T, _ string) { _ = r.download(t.Context(), release, r.path) })
	if check != 10*time.Second || download != 10*time.Minute {
		t.Errorf("a check waits %v, and a download %v", check, download)
	}
}

func TestAFeedMayRedirectFiveTimesAndHave8MiB(t *testing.T) {
	r := newRig(t)
	server := httptest.NewServer(testenv.Redirects(strings.Repeat(" ", 8<<20-2) + "[]"))
	defer server.Close()
	r.Feed = server.URL + "/5"
	_, err := r.Check(t.Context())
	r.check(err)
	r.Feed = server.URL + "/6"
	_, err = r.Check(t.Context())
	r.wantError(err, "redirects more than 5 times")
}

func TestAStartUpCheckHasAMinute(t *testing.T) {
	testenv.Shorten(t, &startTimeout, time.Minute)
	r := newRig(t)
	r.check(os.WriteFile(r.path, program("1.0.0", "sleep 30"), 0o700))
	r.wantError(r.vet(t.Context(), r.path, "1.0.0", r.path), "start-up check: timed out")
}
