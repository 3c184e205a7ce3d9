package codexhealth

import (
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"
)

// wantCut expects short to be long with one stretch replaced by an ellipsis, and
// its description to fill the limit.
func wantCut(t rapid.TB, long, short string) {
	t.Helper()
	i := strings.Index(short, ellipsis)
	if i < 0 || !strings.HasPrefix(long, short[:i]) || !strings.HasSuffix(long, short[i+len(ellipsis):]) {
		t.Fatalf("other bytes changed:\n%s", short)
	}
	if k, err := parseSkill([]byte(short)); err != nil || k.length() > maxDescription || k.length() < maxDescription-1 {
		t.Fatalf("length %d, error %v:\n%s", k.length(), err, short)
	}
}

func TestShortenedKeepsEveryOtherByte(t *testing.T) {
	// Each has n units between before and after, and keeps as many as fit.
	for name, c := range map[string]struct {
		before, unit, after string
		kept                int
	}{
		"plain":         {"description: ", "é", "  # why\nname: a\n", 1023},
		"CJK and emoji": {"description: ", "語😀語", "\n", 341},
		"next line":     {"description:\n  ", "x", "\n\n# why\nname: a\n", 1023},
		"single quotes": {"description: '", "''", "' # why\n", 1023},
		"double quotes": {`"description": "`, `\u00e9\"\\`, "\"\n", 341},
		"literal":       {"description: |+ # why\n    ", "x", "\n\n\nname: a\n", 1023},
		"folded":        {"description: >-\n\n  ", "x", "\nmetadata:\n  description: b\n", 1023},
		"flow":          {"{né: é, description: ", "x", ", name: a}\n", 1023},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			file := func(value string) string {
				return strings.ReplaceAll("--- \n"+c.before+value+c.after+"---\ndescription: body\n---\n", "\n", newline)
			}
			k, err := parseSkill([]byte(file(strings.Repeat(c.unit, 1100))))
			check(t, err)
			got, err := k.shortened()
			if want := file(strings.Repeat(c.unit, c.kept) + ellipsis); err != nil || string(got) != want {
				t.Errorf("%s with %q: error %v, text:\n%s", name, newline, err, got)
			}
		}
	}
}

func TestLengthCollapsesWhiteSpace(t *testing.T) {
	k, err := parseSkill([]byte("---\ndescription: |\n  a \t b\n\n    語\u3000\u00a0e\u0301\n---"))
	if err != nil || k.length() != 8 {
		t.Errorf("length of %q = %d, error %v; want 8", k.description(), k.length(), err)
	}
}

func TestAnyDescriptionCanBeShortened(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"word", " ", "  ", "\n", "\n\n", "'", `"`, `\`, ": ", " #", "語", "😀", "\u00a0", "\t", "- "})
	styles := rapid.SampledFrom([]yaml.Style{0, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle, yaml.LiteralStyle, yaml.FoldedStyle})
	rapid.Check(t, func(t *rapid.T) {
		phrase := "start" + strings.Join(rapid.SliceOfN(pieces, 0, 12).Draw(t, "pieces"), "") + "end"
		value := &yaml.Node{Kind: yaml.ScalarNode, Style: styles.Draw(t, "style"), Value: strings.Repeat(phrase, 130)}
		front, err := yaml.Marshal(map[string]*yaml.Node{"description": value})
		if err != nil {
			t.Fatal(err)
		}
		const rest = "\nname: a\n---\nBody\n"
		long := "---\n" + string(front) + rest
		k, err := parseSkill([]byte(long))
		if err != nil {
			t.Fatal(err)
		}
		short, err := k.shortened()
		if err != nil || !strings.HasSuffix(string(short), rest) {
			t.Fatalf("error %v, text:\n%s", err, short)
		}
		wantCut(t, long, string(short))
	})
}
