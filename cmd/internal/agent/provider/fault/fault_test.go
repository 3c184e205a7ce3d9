package fault

import (
	"testing"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
)

func TestClassify(t *testing.T) {
	for _, c := range []struct {
		status int
		text   string
		want   run.Class
	}{
		{400, "anything at all", run.TaskFailed},
		{413, "", run.TaskFailed},
		{500, "the prompt is too long", run.TaskFailed},
		{0, "9000 tokens is more than this model's context length", run.TaskFailed},
		{400, "API key not valid", run.AuthError},
		{400, "unknown model: x", run.ModelUnavailable},
		{400, "timeout must be a number", run.TaskFailed},
		{403, "the project does not have access to model x", run.ModelUnavailable},
		{403, "", run.AuthError},
		{402, "", run.QuotaExceeded},
		{429, "insufficient_quota", run.QuotaExceeded},
		{429, "Quota exceeded for metric x. Please retry in 4.2s.", run.RateLimited},
		{0, "You've hit your usage limit.", run.QuotaExceeded},
		{0, "Your refresh token has expired. Please log in again.", run.AuthError},
		{504, "", run.Timeout},
		{0, "request timed out", run.Timeout},
		{0, "429", run.RateLimited},
		{0, "curl: (22) The requested URL returned error: 503", run.ProviderUnavailable},
		{0, "dial tcp 127.0.0.1:401: connection refused", run.Network},
		{0, `File "agent.py", line 429, in main`, ""},
		{0, "read 401 files, 4290 bytes", ""},
		{0, "", ""},
	} {
		if got := Classify(c.status, c.text); got != c.want {
			t.Errorf("%d %q: got %q, want %q", c.status, c.text, got, c.want)
		}
	}
}

func TestWait(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"Please try again in 2s.":           2 * time.Second,
		"try again in 1m30.5s":              90500 * time.Millisecond,
		"Retry after 20 seconds, please":    20 * time.Second,
		"retry in 250ms":                    250 * time.Millisecond,
		"will reset after 1 hour 5 minutes": 65 * time.Minute,
		"try again in a moment":             0,
	} {
		if got := Wait(text); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
