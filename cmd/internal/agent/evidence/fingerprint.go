package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// Fingerprint is equal for two failures of the same tests with the same errors,
// in any order. It ignores what varies between runs, the lines that errors are
// on, and the category, which a caller may revise.
func (f Failure) Fingerprint() string {
	var parts []string
	for _, test := range f.Tests {
		parts = append(parts, "test "+test)
	}
	for _, l := range f.Lines {
		_, text, _ := strings.Cut(l, ":")
		parts = append(parts, steady(text))
	}
	if len(f.Lines) == 0 {
		parts = append(parts, steady(f.Error))
	}
	slices.Sort(parts)
	sum := sha256.Sum256([]byte(strings.Join(slices.Compact(parts), "\n")))
	return hex.EncodeToString(sum[:8])
}

// varying matches what changes by itself, and keeps its first group. A short
// duration or hex number with nothing to mark it may be a value under test.
var varying = []pattern{
	lazy(`(^|[\s"'(=\[])(?:/private)?(?:/tmp|/var/tmp|/var/folders|/dev/shm)/[^\s"':)]*`),
	lazy(`()(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[-+]\d\d:?\d\d)?(?: \w+ m=\S+)?`),
	lazy(`(?i)(\(|\b(?:in|after|took|elapsed|duration|time)[:= ]+)(?:\d+[hm])*[\d.]+ ?(?:[nµum]?s|sec(?:ond)?s?)\b`),
	lazy(`()\b\d+\.\d{3,}[nµum]?s\b`),
	lazy(`()\b0x[0-9a-f]{9,}\b`),
	lazy(`(\+|pc=|addr=)0x[0-9a-f]+`),
	lazy(`(?i)(\b(?:goroutine|pid|process)[ =:]+|^thread '.*' \()\d+`),
	lazy(`(localhost|127\.0\.0\.1|\[::1\]):\d+`),
	lazy(`(\.[A-Za-z]\w*)(?::\d+(?::\d+)?|\(\d+,\d+\)|"?[,:] line \d+|: \d+:|:\(\.\w+\+_\))`),
	lazy(`(^|\()\d+:\d+(?: |\)$)`),
	lazy(`(^@@ ).*`),
}

func steady(text string) string {
	for _, p := range varying {
		text = p().ReplaceAllString(text, "${1}_")
	}
	return strings.Join(strings.Fields(text), " ")
}
