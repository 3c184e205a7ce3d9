package pack

import (
	"strings"
	"testing"
)

func TestANameHasUpTo40Characters(t *testing.T) {
	_, fits := Named("recipes", strings.Repeat("a", 40))
	if _, over := Named("recipes", strings.Repeat("a", 41)); fits != nil || over == nil {
		t.Errorf("40 give %v, and 41 give %v", fits, over)
	}
}
