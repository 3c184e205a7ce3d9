package bundle

import (
	"strings"
	"testing"
)

func TestAPathHasUpTo200BytesAndEightLevels(t *testing.T) {
	for most, over := range map[string]string{
		strings.Repeat("n", 200):      strings.Repeat("n", 201),
		strings.Repeat("d/", 7) + "f": strings.Repeat("d/", 8) + "f",
	} {
		if fits, refused := (Bundle{}).Admit(most, 0), (Bundle{}).Admit(over, 0); fits != nil || refused == nil {
			t.Errorf("%s gives %v, and one more %v", most, fits, refused)
		}
	}
}
