package recipefile

import (
	"errors"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

const defaultStep = 2

// Format returns the text of a new recipe, under a comment that may be empty.
func Format(comment string, recipe Map) (string, error) {
	want, err := valueOf(recipe)
	if err != nil {
		return "", err
	}
	for _, oneLine := range []bool{false, true} {
		_, body := formatter{step: defaultStep, oneLine: oneLine}.block(want, -defaultStep, false)
		text := strings.TrimPrefix(commentLines(comment, 0)+body, "\n") + "\n"
		if t, err := parse(text); err == nil && same(t.value, want) {
			return text, nil
		}
	}
	return "", errors.New("the recipe is empty, or repeats a key")
}

// A formatter writes values as a person would. The lines that it returns each start
// with a line end, and the last has none after it.
type formatter struct {
	step    int
	quotes  yaml.Style // those to use even where none are needed
	literal bool       // a single line of text is written as a block too
	oneLine bool       // no text is
}

// block returns what follows a colon or a dash at a column: on its line, and below it.
func (f formatter) block(v *Value, column int, dash bool) (head, body string) {
	if f.fitsLiteral(v) {
		text, ended := strings.CutSuffix(v.text, "\n")
		for line := range strings.SplitSeq(text, "\n") {
			if body += "\n"; line != "" {
				body += strings.Repeat(" ", column+f.step) + line
			}
		}
		if ended {
			return " |", body
		}
		return " |-", body
	}
	if v.inline || len(v.Children) == 0 {
		return " " + f.inline(v, false), ""
	}
	inner, indent := formatter{step: f.step, oneLine: f.oneLine}, column+f.step
	if dash {
		indent = column + len("- ")
	}
	for _, c := range v.Children {
		body += inner.entry(c, indent, v.Shape == Mapping)
	}
	if !dash || v.Children[0].comment != "" {
		return "", body
	}
	body = " " + strings.TrimLeft(body, "\n ")
	return body[:endOfLine(body, 0)], body[endOfLine(body, 0):]
}

// entry returns the lines of a key and its value, or of an item.
func (f formatter) entry(v *Value, column int, keyed bool) string {
	lead := "-"
	if keyed {
		lead = formatter{}.scalar(v.Key, false) + ":"
	}
	head, body := f.block(v, column, !keyed)
	return commentLines(v.comment, column) + "\n" + strings.Repeat(" ", column) + lead + head + body
}

// member is entry, for the inside of brackets.
func (f formatter) member(v *Value, keyed bool) string {
	if keyed {
		return formatter{}.scalar(v.Key, true) + ": " + f.inline(v, true)
	}
	return f.inline(v, true)
}

func (f formatter) inline(v *Value, inBrackets bool) string {
	members := make([]string, len(v.Children))
	for i, c := range v.Children {
		members[i] = formatter{}.member(c, v.Shape == Mapping)
	}
	switch {
	case v.Shape == Mapping:
		return "{" + strings.Join(members, ", ") + "}"
	case v.Shape == List:
		return "[" + strings.Join(members, ", ") + "]"
	case v.Shape == Null:
		return "null"
	case v.typed:
		return v.text
	}
	return f.scalar(v.text, inBrackets)
}

func (f formatter) scalar(s string, inBrackets bool) string {
	switch {
	case f.quotes == 0 && fitsPlain(s) && (!inBrackets || !strings.ContainsAny(s, ",[]{}?:")):
		return s
	case !printable(s, ""):
	case f.quotes == yaml.SingleQuotedStyle, f.quotes == 0 && strings.ContainsAny(s, `"\`):
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	}
	return strconv.Quote(s) // each of Go's escapes is one of YAML's
}

func (f formatter) fitsLiteral(v *Value) bool {
	text := strings.TrimSuffix(v.text, "\n")
	return !f.oneLine && !v.typed && (f.literal || strings.Contains(v.text, "\n")) &&
		text != "" && !isSpace(text[0]) && !strings.HasSuffix(text, "\n") && printable(text, "\t\n")
}

// fitsPlain leaves out cron expressions, which need quotes as soon as one starts with "*".
func fitsPlain(s string) bool {
	encoded, err := yaml.Marshal(s)
	return err == nil && string(encoded) == s+"\n" && s != "<<" && printable(s, "") &&
		(s[0] > '9' || !strings.Contains(s, " *"))
}

func printable(s, besides string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) && !strings.ContainsRune(besides, r) })
}

func commentLines(comment string, column int) (lines string) {
	for line := range strings.Lines(strings.ToValidUTF8(comment, "?")) {
		line = strings.Map(func(r rune) rune {
			if strconv.IsPrint(r) {
				return r
			}
			return ' '
		}, line)
		lines += "\n" + strings.Repeat(" ", column) + strings.TrimRight("# "+line, " ")
	}
	return lines
}
