package recipefile

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
	"pgregory.net/rapid"
)

// An author writes YAML in the many ways that people do, with no help from this package.
type author struct {
	*rapid.T
	step     int
	comments int
}

func (a *author) pick(n int) int { return rapid.IntRange(0, n-1).Draw(a.T, "choice") }

func (a *author) comment() string {
	if a.pick(3) > 0 {
		return ""
	}
	a.comments++
	return fmt.Sprintf("  # note %d: [é, -", a.comments)
}

func (a *author) inline(depth int) string {
	kind := a.pick(3)
	if depth == 0 || kind == 0 {
		return []string{"word", "two wörds", "'it''s # so'", `"a\"]\n"`, "''", "12", "a#b", "日本"}[a.pick(8)]
	}
	parts := make([]string, a.pick(3))
	for i := range parts {
		if parts[i] = a.inline(depth - 1); kind == 1 {
			parts[i] = fmt.Sprintf("k%d: %s", i, parts[i])
		}
	}
	pad := strings.Repeat(" ", a.pick(2))
	return "{["[kind-1:kind] + pad + strings.Join(parts, ","+pad) + pad + "}]"[kind-1:kind]
}

// value returns what follows a colon or a dash, to the end of its last line.
func (a *author) value(indent, depth int) string {
	inner := strings.Repeat(" ", indent+a.step)
	switch kind := a.pick(8); {
	case kind == 0:
		return " " + []string{"|", ">", "|-"}[a.pick(3)] + a.comment() + "\n" + inner + "if x; then # so\n\n" + inner + "  y: z\n"
	case kind == 1:
		return a.comment() + "\n"
	case kind == 2:
		return " [" + a.comment() + "\n" + inner + a.inline(1) + "," + a.comment() + "\n" + inner + a.inline(1) + ","[:a.pick(2)] + a.comment() + "\n" + inner + "]\n"
	case kind == 3 && depth > 0:
		return a.comment() + "\n" + a.block(indent+a.step, depth-1, true)
	case kind == 4 && depth > 0:
		return a.comment() + "\n" + a.block(indent+a.step, depth-1, false)
	}
	return strings.Repeat(" ", 1+a.pick(2)) + a.inline(2) + a.comment() + "\n"
}

func (a *author) block(indent, depth int, keyed bool) (text string) {
	for i := range 1 + a.pick(3) {
		text += []string{"", "", "\n", "# alone\n"}[a.pick(4)] + strings.Repeat(" ", indent)
		switch {
		case keyed:
			text += fmt.Sprintf("k%d:", i) + a.value(indent, depth)
		case a.pick(3) == 0:
			text += "- first:" + a.value(indent+2, 0) + a.block(indent+2, 0, true)
		default:
			text += "-" + a.value(indent, depth)
		}
	}
	return text
}

func anyText() *rapid.Generator[string] {
	pieces := []string{"a", " ", "\n", "\t", "#", ": ", "- ", "'", `"`, `\`, "*", "!", "[", "}", ",", "---", "null", "1", "<<", "\r", "\u2028", "\ufeff", "🙂", "|", "?"}
	return rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5), func(s []string) string { return strings.Join(s, "") }))
}

// randomEdit picks a place in a decoded document, and returns an edit and what it should give.
func randomEdit(t *rapid.T, node any, path []string) (Edit, any) {
	text := anyText().Draw(t, "text")
	choice := rapid.IntRange(0, 5).Draw(t, "edit")
	switch node := node.(type) {
	case map[string]any:
		key := "k" + strconv.Itoa(rapid.IntRange(0, 3).Draw(t, "key"))
		at := append(slices.Clip(path), key)
		if choice == 0 {
			delete(node, key)
			return Remove(at...), node
		}
		edit, child := randomEdit(t, node[key], at)
		node[key] = child
		if choice > 1 || len(path) == 0 {
			return edit, node
		}
	case []any:
		if choice == 0 || len(node) == 0 {
			return Append(text, path...), append(node, text)
		}
		i := rapid.IntRange(0, len(node)-1).Draw(t, "index")
		at := append(slices.Clip(path), strconv.Itoa(i))
		if choice == 1 {
			return Remove(at...), slices.Delete(node, i, i+1)
		}
		edit, child := randomEdit(t, node[i], at)
		node[i] = child
		return edit, node
	}
	if choice%2 == 0 {
		return Set(Map{{Key: "new", Value: []string{text}}, {Key: "more", Value: text}}, path...), map[string]any{"new": []any{text}, "more": text}
	}
	return Set(text, path...), text
}

func decoded(t *rapid.T, text string) (v any) {
	if err := yaml.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return v
}

// Any edit of any style of document succeeds and means what it should to the YAML
// library. It keeps the other documents, the other top-level keys' bytes and every
// comment that is not inside what it replaced.
func TestAnyEditOfAnyDocument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := &author{T: t, step: rapid.IntRange(1, 4).Draw(t, "step")}
		sections := make([]string, 3)
		for i := range sections {
			sections[i] = fmt.Sprintf("k%d:", i) + a.value(0, 2)
		}
		body := strings.Join(sections, "# between\n\n")
		edit, want := randomEdit(t, decoded(t, body), nil)
		lineEnd := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		saved := func(s string) string { return strings.ReplaceAll(s, "\n", lineEnd) }
		before, after := saved("\ufeffk0:   first\n---\n"), saved("---\nk0: [broken\n")

		whole, err := overlaid(before+saved(body)+after, 3, edit)
		got, keptBefore := strings.CutPrefix(whole, before)
		got, keptAfter := strings.CutSuffix(got, after)
		if err != nil || !keptBefore || !keptAfter || saved(strings.ReplaceAll(got, lineEnd, "\n")) != got {
			t.Fatalf("%v: %+v of\n%s\ngave %q", err, edit, body, whole)
		}
		if !reflect.DeepEqual(decoded(t, got), want) {
			t.Fatalf("%+v of\n%s\ngave\n%s", edit, body, got)
		}
		for i, section := range sections {
			if edit.path[0] != fmt.Sprint("k", i) && !strings.Contains(got, saved(section)) || strings.Count(got, "# between") != 2 {
				t.Fatalf("%+v changed more than its own key:\n%s\nis now\n%s", edit, body, got)
			}
		}
		old, _ := parse(body)
		if target := old.value.Get(edit.path...); edit.op == push || edit.op == set && (target == nil || len(target.Children) == 0) {
			if strings.Count(got, "# note") != strings.Count(body, "# note") {
				t.Fatalf("%+v lost a comment:\n%s\nis now\n%s", edit, body, got)
			}
		}
	})
}

func TestAnyTextSurvivesFormat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, comment := anyText().Draw(t, "text"), anyText().Draw(t, "comment")
		got, err := Format(comment, Map{{"run", text, comment}, {"env", Map{{Key: text, Value: Inline{[]string{text}}}}, ""}})
		if want := (map[string]any{"run": text, "env": map[string]any{text: []any{text}}}); err != nil || !reflect.DeepEqual(decoded(t, got), want) {
			t.Fatalf("%v: got\n%s", err, got)
		}
	})
}
