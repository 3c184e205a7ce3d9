package recipefile

import (
	"strings"

	"github.com/walle/walle/internal/yamltext"
)

const byteOrderMark = "\ufeff"

// A text is a file's bytes beside the plain form that is parsed, which has Unix line
// ends and no byte order marks. Edits are worked out on one and made in the other.
type text struct {
	raw, plain string
	origin     []int32 // where in raw each offset of plain is, its end included
}

func newText(raw string) text {
	var plain []byte
	var origin []int32
	for i := 0; i < len(raw); i++ {
		if (len(plain) == 0 || plain[len(plain)-1] == '\n') && strings.HasPrefix(raw[i:], byteOrderMark) {
			i += len(byteOrderMark) - 1
			continue
		}
		origin = append(origin, int32(i))
		if raw[i] != '\r' {
			plain = append(plain, raw[i])
			continue
		}
		plain = append(plain, '\n')
		if strings.HasPrefix(raw[i:], "\r\n") {
			i++
		}
	}
	return text{raw, string(plain), append(origin, int32(len(raw)))}
}

// A splice puts new text in the place of a range of the plain form.
type splice struct {
	from, to int
	text     string
}

func (t text) apply(s splice) text {
	// What the old and the new have in common is left alone, whatever its line ends are.
	for s.from < s.to && s.text != "" && t.plain[s.from] == s.text[0] {
		s.from, s.text = s.from+1, s.text[1:]
	}
	for s.from < s.to && s.text != "" && t.plain[s.to-1] == s.text[len(s.text)-1] {
		s.to, s.text = s.to-1, s.text[:len(s.text)-1]
	}
	return newText(t.raw[:t.origin[s.from]] + strings.ReplaceAll(s.text, "\n", t.lineEnd(s.from)) + t.raw[t.origin[s.to]:])
}

// lineEnd returns the line end in use nearest to an offset.
func (t text) lineEnd(at int) string {
	if at = endOfLine(t.plain, at); at == len(t.plain) {
		at = strings.LastIndexByte(t.plain, '\n')
	}
	if at < 0 {
		return "\n"
	}
	return strings.ReplaceAll(t.raw[t.origin[at]:t.origin[at+1]], byteOrderMark, "")
}

func startOfLine(s string, at int) int { return strings.LastIndexByte(s[:at], '\n') + 1 }

func endOfLine(s string, at int) int {
	if i := strings.IndexByte(s[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(s)
}

// A span is the range of one document, with the comments round it.
type span struct{ from, to int }

// spans cuts at the document markers, as the loader does, so that a broken document
// does not keep its neighbours from being edited.
func (t text) spans() (all []span) {
	from := 0
	for _, part := range yamltext.Split(t.plain) {
		all = append(all, span{from, from + len(part)})
		from += len(part)
	}
	return all
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }
