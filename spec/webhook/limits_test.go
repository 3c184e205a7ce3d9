package webhook

import (
	"strings"
	"testing"
	"time"
)

func TestABodyOf256KiBIsVerified(t *testing.T) {
	_, _, err := Verifier{"shared", nonces{}.remember}.Verify(signed(time.Now(), strings.Repeat("1", 256<<10)))
	if err != nil {
		t.Error(err)
	}
}
