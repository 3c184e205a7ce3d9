package channel

import (
	"sort"
	"strings"
	"unicode/utf16"
)

// ampleBytes bounds a text where the service's own limit is higher, or unknown.
const ampleBytes = 16_000

const cutNote = "\n[cut; see walle status]"

// A dialect is how much text a service takes, and how to keep it from acting on any of it.
type dialect struct {
	limit  int
	size   func(string) int
	escape func(string) string
}

func dialectOf(scheme string) dialect {
	switch scheme {
	case "slack":
		return dialect{4000, characters, slackEscaped}
	case "discord":
		return dialect{2000, characters, fenced}
	case "telegram":
		return dialect{4096, characters, defused}
	case "mattermost", "rocketchat", "zulip", "googlechat":
		return dialect{4000, byteCount, fenced}
	case "notifiarr": // relays to Discord
		return dialect{2000, characters, fenced}
	case "matrix", "lark":
		return dialect{4096, byteCount, defused}
	case "wecom":
		return dialect{2048, byteCount, defused}
	case "teams":
		return dialect{4000, byteCount, markdownEscaped}
	case "smtp":
		return dialect{256 << 10, byteCount, folded}
	case "ntfy":
		return inBytes(4095) // a message that fills its 4,096 becomes an attachment
	case "pushover", "pagerduty":
		return inBytes(1024)
	case "bark", "join", "signal":
		return inBytes(2000)
	case "opsgenie":
		return inBytes(15_000)
	}
	return inBytes(ampleBytes)
}

func inBytes(limit int) dialect {
	return dialect{limit, byteCount, func(s string) string { return s }}
}

func byteCount(s string) int { return len(s) }

// characters counts in UTF-16, the strictest reading of the word.
func characters(s string) int { return len(utf16.Encode([]rune(s))) }

// fit returns text escaped and within the limit. It cuts before it escapes, so
// that no rune, entity or fence is left in half.
func (d dialect) fit(text string) string {
	text = strings.TrimRight(printable(text), "\n")
	if whole := d.escape(text); d.size(whole) <= d.limit {
		return whole
	}
	runes := []rune(text)
	cut := func(n int) string { return d.escape(string(runes[:n]) + cutNote) }
	return cut(sort.Search(min(len(runes), d.limit), func(n int) bool { return d.size(cut(n+1)) > d.limit }))
}
