package channel

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nicholas-fedor/shoutrrr/pkg/router"
)

func TestEveryServiceGetsWhatFits(t *testing.T) {
	for _, scheme := range new(router.ServiceRouter).ListServices() {
		d := dialectOf(scheme)
		got := d.fit(strings.Repeat("é😀<&@`\xff", d.limit/9+d.limit/20))
		if size := d.size(got); size > d.limit || size < d.limit-8 || !utf8.ValidString(got) || !strings.Contains(got, "cut; see") {
			t.Errorf("%s: size %d of %d, ending in %q", scheme, size, d.limit, got[len(got)-40:])
		}
	}
}

func TestFit(t *testing.T) {
	for _, c := range []struct{ scheme, text, want string }{
		{"slack", strings.Repeat("é", 4000), strings.Repeat("é", 4000)},
		{"slack", strings.Repeat("&", 801), strings.Repeat("&amp;", 795) + cutNote},
		{"discord", strings.Repeat("😀", 1000), "```\n" + strings.Repeat("😀", 984) + cutNote + "\n```"},
		{"matrix", "@room, git@example.com", "@" + invisible + "room, git@example.com"},
		{"teams", "[a](b) <i>", `\[a](b) &lt;i&gt;`},
		{"ntfy", "a\x00b\r\nc\xff\n", "ab\nc\ufffd"},
	} {
		equal(t, dialectOf(c.scheme).fit(c.text), c.want)
	}
}

func TestLongTitle(t *testing.T) {
	equal(t, oneLine(strings.Repeat("é", 200), maxTitle), strings.Repeat("é", 98)+"...")
}
