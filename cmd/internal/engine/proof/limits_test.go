package proof

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/walle/walle/internal/testenv"
	"github.com/walle/walle/spec"
)

func TestAnHTTPProofGetsThirtySeconds(t *testing.T) {
	var detail string
	waited := testenv.Patience(t, func(t *testing.T, url string) { _, detail = verifyHTTP(t.Context(), spec.Proof{HTTP: url}) })
	if waited != 30*time.Second || detail != "got no answer: timed out" {
		t.Errorf("after %v it %s", waited, detail)
	}
}

func TestAnHTTPProofReads1MiB(t *testing.T) {
	for size, want := range map[int]bool{1 << 20: true, 1<<20 + 1: false} {
		body := io.NopCloser(strings.NewReader(strings.Repeat("x", size-1) + "y"))
		if ok, detail := judge(&http.Response{StatusCode: http.StatusOK, Body: body}, spec.Proof{Contains: "y"}); ok != want {
			t.Errorf("with %d bytes it %s", size, detail)
		}
	}
}
