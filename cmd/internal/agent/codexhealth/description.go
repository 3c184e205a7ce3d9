package codexhealth

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

const (
	maxDescription = 1024 // code points
	ellipsis       = "…"
)

// A skill is a SKILL.md whose front matter has a description.
type skill struct {
	text  []byte
	front yaml.Node
	value yaml.Node // of the description, positioned in text
}

func parseSkill(text []byte) (skill, error) {
	k := skill{text: text}
	front, ok := frontMatter(text)
	if !ok {
		return k, errors.New("it has no front matter between --- lines")
	}
	var fields struct{ Description yaml.Node }
	if yaml.Unmarshal(front, &k.front) != nil || k.front.Decode(&fields) != nil {
		return k, errors.New("its front matter is not valid YAML")
	}
	k.value = fields.Description
	if k.description() == "" {
		return k, errors.New("it has no description")
	}
	return k, nil
}

// frontMatter returns text up to its closing ---. The opening one, which Codex
// finds by trimming, is blanked so that lines keep their numbers.
func frontMatter(text []byte) ([]byte, bool) {
	var front []byte
	for line := range bytes.Lines(text) {
		fence := string(bytes.TrimSpace(line)) == "---"
		switch {
		case front == nil && !fence:
			return nil, false
		case front == nil:
			front = []byte("\n")
		case fence:
			return front, true
		default:
			front = append(front, line...)
		}
	}
	return nil, false
}

// description is as Codex measures it: trimmed, with runs of white space collapsed.
func (k skill) description() string {
	var s string
	if k.value.Decode(&s) != nil {
		return ""
	}
	return strings.Join(strings.Fields(s), " ")
}

func (k skill) length() int { return utf8.RuneCountInString(k.description()) }

// shortened returns the text with the end of the description replaced by an
// ellipsis. Cutting the source, where encoding it again would not, keeps every
// other byte; parsing the result proves that the cut was sound.
func (k skill) shortened() ([]byte, error) {
	cuts, end := k.cuts()
	cutAt := func(i int) (skill, error) {
		return parseSkill(slices.Concat(k.text[:cuts[i]], []byte(ellipsis), k.text[end:]))
	}
	fitting := sort.Search(len(cuts), func(i int) bool {
		short, err := cutAt(i)
		return err != nil || short.length() > maxDescription
	})
	if fitting > 0 {
		if short, err := cutAt(fitting - 1); err == nil && short.abridges(k) {
			return short.text, nil
		}
	}
	return nil, fmt.Errorf("its description of %d characters is in a form that cannot be cut safely", k.length())
}

// abridges reports whether k says what long does, but for the description's end.
func (k skill) abridges(long skill) bool {
	kept, ok := strings.CutSuffix(k.description(), ellipsis)
	return ok && strings.HasPrefix(long.description(), kept) && slices.Equal(k.others(&k.front), long.others(&long.front))
}

// others lists the values under n that are not the description.
func (k skill) others(n *yaml.Node) []string {
	if n.Kind == yaml.ScalarNode && n.Line == k.value.Line && n.Column == k.value.Column {
		return nil
	}
	values := []string{n.Value}
	for _, child := range n.Content {
		values = append(values, k.others(child)...)
	}
	return values
}

// cuts returns the offset after each visible character of the description's
// source, and the offset at which that source ends, short of any closing quote.
func (k skill) cuts() (cuts []int, end int) {
	v := k.value
	switch {
	case v.Kind != yaml.ScalarNode || v.Anchor != "" || v.Style&yaml.TaggedStyle != 0:
		return nil, 0
	case v.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return quotedCuts(k.text, offset(k.text, v.Line, v.Column))
	case v.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return bareCuts(k.text, offset(k.text, v.Line+1, 1), v.Value)
	}
	return bareCuts(k.text, offset(k.text, v.Line, v.Column), v.Value)
}

// bareCuts relies on a scalar without quotes differing from its source only in
// white space.
func bareCuts(text []byte, at int, value string) (cuts []int, end int) {
	visible := utf8.RuneCountInString(strings.Join(strings.Fields(value), ""))
	for at < len(text) && len(cuts) < visible {
		r, size := utf8.DecodeRune(text[at:])
		if at += size; !unicode.IsSpace(r) {
			cuts = append(cuts, at)
		}
	}
	return cuts, at
}

func quotedCuts(text []byte, open int) (cuts []int, end int) {
	for at := open + 1; at < len(text)-1; {
		r, size := utf8.DecodeRune(text[at:])
		switch mark := rune(text[open]); {
		case mark == '"' && r == '\\':
			size = escapeSize(text[at+1:])
		case mark == '\'' && r == mark && text[at+1] == '\'':
			size = 2
		case r == mark:
			return cuts, at
		}
		// After an escaped line break, the next line's indent has yet to come.
		if at += size; !unicode.IsSpace(r) && at < len(text) && text[at-1] != '\n' && text[at-1] != '\r' {
			cuts = append(cuts, at)
		}
	}
	return nil, 0
}

// escapeSize returns the length of a backslash and the escape that follows it.
func escapeSize(escape []byte) int {
	switch escape[0] {
	case 'x':
		return 4
	case 'u':
		return 6
	case 'U':
		return 10
	}
	return 2
}

// offset finds a position as YAML gives it: from 1, with columns in code points.
func offset(text []byte, line, column int) int {
	rest := text
	for range line - 1 {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	for range column - 1 {
		_, size := utf8.DecodeRune(rest)
		rest = rest[size:]
	}
	return len(text) - len(rest)
}
