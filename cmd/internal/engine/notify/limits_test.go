package notify

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/inbox"
	"github.com/walle/walle/spec"
)

func TestAReminderNamesTenItems(t *testing.T) {
	for _, n := range []int{10, 11} {
		text := reminder(slices.Repeat([]inbox.Item{{Job: "sync"}}, n), time.Time{})
		if !strings.HasPrefix(text, fmt.Sprint(n, " items")) || strings.Count(text, "sync") != 10 {
			t.Errorf("%d items give:\n%s", n, text)
		}
	}
}

func TestAFailingStoreIsToldOfHourly(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	var told atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { told.Add(1) }))
	defer server.Close()
	l := ledger.Open(t.TempDir(), 0)
	n := New(l, spec.Settings{Channels: map[string]spec.Channel{"phone": {Address: spec.Address{URL: server.URL}}}})
	for i, after := range []time.Duration{0, 59 * time.Minute, time.Hour} {
		l.Clock = clock.Clock(after)
		if err := n.StoreFailed(t.Context(), errors.New("it is full")); err != nil || told.Load() != []int32{1, 1, 2}[i] {
			t.Errorf("after %v it has told %d times: %v", after, told.Load(), err)
		}
	}
}
