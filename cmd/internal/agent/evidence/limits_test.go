package evidence

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAnErrorIsCutAt2000Characters(t *testing.T) {
	most := "check.sh:3: expected " + strings.Repeat("é", 1979)
	for said, want := range map[string]string{most: most, most + "é": strings.TrimSuffix(most, "é") + "…"} {
		if got := summarize([]finding{{message: []line{{text: said}}}}, &project{}).Error; got != want {
			t.Errorf("%d characters become %d", utf8.RuneCountInString(said), utf8.RuneCountInString(got))
		}
	}
}
