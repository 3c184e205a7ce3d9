package keeper

import (
	"fmt"
	"strings"
	"testing"
)

func TestLastWordsOpenWithThePanic(t *testing.T) {
	var w lastWords
	fmt.Fprint(&w, "a warning\n")
	if got := w.String(); got != "a warning" {
		t.Errorf("with no crash it quotes %q", got)
	}
	fmt.Fprint(&w, "panic: ")
	fmt.Fprint(&w, "index out of range\n\ngoroutine 1 [running]:\n", strings.Repeat("main.deep()\n\tdeep.go:1\n", 5000))
	if got := w.String(); !strings.HasPrefix(got, "panic: index out of range\n") || len([]rune(got)) > 1000 {
		t.Errorf("it quotes %q", got)
	}
}
