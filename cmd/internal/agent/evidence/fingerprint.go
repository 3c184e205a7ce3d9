package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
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
		parts = append(parts, f.steady(text))
	}
	if len(f.Lines) == 0 {
		parts = append(parts, f.steady(f.Error))
	}
	slices.Sort(parts)
	sum := sha256.Sum256([]byte(strings.Join(slices.Compact(parts), "\n")))
	return hex.EncodeToString(sum[:8])
}

// StartsAs reports whether two failures have the same first test and first error,
// whatever other tests ran with it.
func (f Failure) StartsAs(other Failure) bool {
	return slices.Equal(f.Tests[:min(1, len(f.Tests))], other.Tests[:min(1, len(other.Tests))]) && f.steady(f.Error) == other.steady(other.Error)
}

// varying matches what changes by itself, and keeps its first group. A short
// duration or hex number with nothing to mark it may be a value under test.
var varying = []*pattern{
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

func (f Failure) steady(text string) string {
	if path.IsAbs(f.dir) {
		text = strings.ReplaceAll(text, path.Clean(f.dir)+"/", "")
	}
	if path.IsAbs(f.temp) {
		text = strings.ReplaceAll(text, path.Clean(f.temp)+"/", "/tmp/")
	}
	for _, p := range varying {
		text = p.re().ReplaceAllString(text, "${1}_")
	}
	return strings.Join(strings.Fields(text), " ")
}
