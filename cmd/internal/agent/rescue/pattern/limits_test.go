package pattern

import (
	"strings"
	"testing"
)

func TestAnOpeningHasFromSixCharactersTo200Bytes(t *testing.T) {
	for size, want := range map[int]bool{5: false, 6: true, 200: true, 201: false} {
		if _, fault := compile("opening", strings.Repeat("a", size), isHeading); (fault == nil) != want {
			t.Errorf("%d give %v", size, fault)
		}
	}
}

func TestACommandMayBreakOverEightLines(t *testing.T) {
	for lines, want := range map[int]bool{8: false, 9: true} {
		if p := Generic("acme", frame("Run this?\n$ ls"+strings.Repeat("\nls", lines-1)+menu)); p.Cut != want {
			t.Errorf("with %d lines, cut is %t", lines, p.Cut)
		}
	}
}
