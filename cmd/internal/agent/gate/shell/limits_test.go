package shell

import (
	"strings"
	"testing"
)

type everyVariable string

func (v everyVariable) Get(string) string { return string(v) }

func TestAScriptExpandsToUpTo4000000Bytes(t *testing.T) {
	// Judging each command counts for a little too, so this goes by hundredths of the limit.
	for copies, want := range map[int]bool{99: true, 100: false} {
		if _, err := Parse(":"+strings.Repeat(" $X", copies), "/", everyVariable(strings.Repeat("a", 40_001))); (err == nil) != want {
			t.Errorf("%d copies give %v", copies, err)
		}
	}
}
