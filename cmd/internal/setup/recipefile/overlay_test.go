package recipefile

import (
	"strings"
	"testing"
)

func overlaid(source string, line int, edits ...Edit) (string, error) {
	f := New("job.yaml", source)
	doc, err := f.At(line)
	if err == nil {
		err = doc.Overlay(edits...)
	}
	return f.text.raw, err
}

func TestOverlayChangesOnlyWhatItIsAskedTo(t *testing.T) {
	for _, c := range []struct {
		name, source string
		edit         Edit
		want         string
	}{
		{"plain", "# top\na:   1   # why\n\nb: 2\n", Set(5, "a"), "# top\na:   5   # why\n\nb: 2\n"},
		{"same value", "a: 'x'\n", Set("x", "a"), "a: 'x'\n"},
		{"single quotes", "a: 'it''s' # c\n", Set("o'k", "a"), "a: 'o''k' # c\n"},
		{"double quotes", "a: \"x\\\" #\" # c\n", Set("y", "a"), "a: \"y\" # c\n"},
		{"needs quotes", "a: x\n", Set("! test -e f", "a"), "a: \"! test -e f\"\n"},
		{"looks like a number", "a: x\n", Set("007", "a"), "a: \"007\"\n"},
		{"cron", "a: every 1h\n", Set("0 3 * * *", "a"), "a: \"0 3 * * *\"\n"},
		{"after wide letters", "a: {é: 日本, b: 1}\n", Set("🙂", "a", "b"), "a: {é: 日本, b: \"🙂\"}\n"},
		{"folded plain", "a: one\n  two\nb: 1\n", Set("x", "a"), "a: x\nb: 1\n"},
		{"on the next line", "a: # c\n  one\n", Set("x", "a"), "a: # c\n  x\n"},
		{"omitted", "a: # c\nb: 1\n", Set("x", "a"), "a: x # c\nb: 1\n"},
		{"omitted in braces", "{a, b: 1}\n", Set("x", "a"), "{a: x, b: 1}\n"},
		{"script", "a: | # c\n    x\n    y\n\nb: 1\n", Set("x\nz\n", "a"), "a: | # c\n    x\n    z\n\nb: 1\n"},
		{"to a script", "a: x # c\nb: 1\n", Set("x\n\ny", "a"), "a: |- # c\n  x\n\n  y\nb: 1\n"},
		{"a script would swallow the comment", "a: x\n    # c\n", Set("x\ny", "a"), "a: \"x\\ny\"\n    # c\n"},
		{"kept blank lines", "a: |+\n  x\n\n", Set(1, "b"), "a: |+\n  x\n\nb: 1\n"},
		{"new key", "a: 1 # c\n\n# end\n", Set(true, "b"), "a: 1 # c\nb: true\n\n# end\n"},
		{"after a key", "a: 1\nc: 3\n", Set(2, "b").After("a"), "a: 1\nb: 2\nc: 3\n"},
		{"no last line end", "a: 1", Set(2, "b"), "a: 1\nb: 2"},
		{"after an unended script", "a: |\n  x", Set(2, "b"), "b: 2\na: |\n  x"},
		{"missing mappings", "a:\n    b: 1\n", Set(2.5, "c", "d"), "a:\n    b: 1\nc:\n    d: 2.5\n"},
		{"into braces", "a: { b: 1 } # c\n", Set("x, y", "a", "c"), "a: { b: 1, c: \"x, y\" } # c\n"},
		{"into empty braces", "a: {}\n", Set(Map{{Key: "u", Value: "v"}}, "a", "b"), "a: {b: {u: v}}\n"},
		{"into tall brackets", "a: [\n  x, # 1\n  y # 2\n]\n", Append("z", "a"), "a: [\n  x, # 1\n  y, # 2\n  z\n]\n"},
		{"item", "a:\n- x\n- 'y' # c\nb: 1\n", Append("z", "a"), "a:\n- x\n- 'y' # c\n- 'z'\nb: 1\n"},
		{"first item", "a:\n  # - old\n", Append("z", "a"), "a:\n  - z\n  # - old\n"},
		{"mapping item", "a:\n  - n: 1\n", Append(Map{{Key: "k", Value: 2}, {Key: "m", Value: 3}}, "a"), "a:\n  - n: 1\n  - k: 2\n    m: 3\n"},
		{"inside an item", "a:\n  - n: 1\n  - n: 2\n", Set("x", "a", "1", "m"), "a:\n  - n: 1\n  - n: 2\n    m: x\n"},
		{"remove", "# on a\na:\n  b: 1\n\nc: 2\n", Remove("a"), "# on a\n\nc: 2\n"},
		{"remove an unended line", "a: 1\r\nb: 2", Remove("b"), "a: 1"},
		{"remove it after a script", "a: |\n  x\nb: 2", Remove("b"), "a: |\n  x\n"},
		{"remove nothing", "a: 1\n", Remove("b", "c"), "a: 1\n"},
		{"remove the last item", "a: # c\n  # note\n  - x\nb: 1\n", Remove("a", "0"), "a: [] # c\n  # note\nb: 1\n"},
		{"remove behind a dash", "a:\n  - n: 1\n    m: 2\n", Remove("a", "0", "n"), "a:\n  - m: 2\n"},
		{"remove first in braces", "a: {b: 1, c: 2}\n", Remove("a", "b"), "a: {c: 2}\n"},
		{"remove last in brackets", "a: [b, c]\n", Remove("a", "1"), "a: [b]\n"},
		{"CRLF and a mark", "\ufeffa: 1\r\nb: |\r\n  x\r\n", Set("x\ny\n", "b"), "\ufeffa: 1\r\nb: |\r\n  x\r\n  y\r\n"},
		{"the mark stays", "\ufeffa: 1\r\nb: 2\r\n", Remove("a"), "\ufeffb: 2\r\n"},
		{"beside anchors", "a: &x {k: 1}\nb: *x\nc: 1\n", Set(2, "c"), "a: &x {k: 1}\nb: *x\nc: 2\n"},
		{"over an alias", "a: &x 1\nb: *x\n", Set(2, "b"), "a: &x 1\nb: 2\n"},
		{"over a merged key", "a: &x {k: 1}\nb:\n  <<: *x\n", Set(2, "b", "k"), "a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n"},
	} {
		if got, err := overlaid(c.source, 1, c.edit); err != nil || got != c.want {
			t.Errorf("%s: got %q (%v), want %q", c.name, got, err, c.want)
		}
	}
}

func TestOverlayLeavesOtherDocumentsAlone(t *testing.T) {
	const source = "a: 1\n--- # two\na: 1\n...\n---\na: [broken\n"
	if got, err := overlaid(source, 3, Set(2, "a"), Set(3, "b")); err != nil || got != "a: 1\n--- # two\na: 2\nb: 3\n...\n---\na: [broken\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := overlaid(source, 6, Set(2, "a")); err == nil || !strings.Contains(err.Error(), "job.yaml:5: this recipe cannot be edited") {
		t.Errorf("got %v", err)
	}
}

func TestADocumentEndsWhereTheLoaderEndsIt(t *testing.T) {
	if _, err := New("job.yaml", "a: 1\n... x\nb: 2\n").At(3); err == nil {
		t.Error("the end of a broken document passed for one of its own")
	}
}

func TestOverlayRefusesWhatIsNotSafe(t *testing.T) {
	const source = "a: &x {k: 1}\nb: *x\nc:\n  <<: *x\nd: text\n"
	for want, edit := range map[string]Edit{
		"job.yaml:1: cannot change a.k: a is the anchor &x": Set(2, "a", "k"),
		"cannot change b.k: b is the alias *x":              Set(2, "b", "k"),
		"k is merged in":                                    Remove("c", "k"),
		"job.yaml:5: cannot change d: it is not a list":     Append(1, "d"),
		`there is no mapping to hold "k"`:                   Set(1, "d", "k"),
		"is not UTF-8":                                      Set("\xff", "d"),
	} {
		got, err := overlaid(source, 1, Set(1, "e"), edit)
		if err == nil || !strings.Contains(err.Error(), want) || got != source {
			t.Errorf("got %q and %v, want no change and %q", got, err, want)
		}
	}
}
