package main

import (
	"strings"
	"testing"
)

func TestManualPage(t *testing.T) {
	var page strings.Builder
	writeManual(&page)
	for _, want := range []string{"\n.SS walle web link\n", "\n.TP\n\\fB\\-\\-expect VERSION\\fR\nexit 3 unless VERSION is"} {
		if !strings.Contains(page.String(), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if got, want := roff(".a\\b\n.c\n'd'"), `\&.a\eb`+"\n"+`\&.c`+"\n"+`\(aqd\(aq`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
