package screen

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Menu is a list of answers numbered from 1, with a yes and a no among them.
type Menu struct {
	Options    []Option
	Selected   int // the index of the marked option, or -1
	Start, End int // it is Lines[Start:End]
}

// FindMenu returns the lowest numbered list in f, if that is a Menu.
func FindMenu(f Frame) (Menu, bool) {
	m := lastList(f)
	return m, m.agrees() && m.refuses()
}

func (m Menu) agrees() bool  { return slices.ContainsFunc(m.Options, Option.Agrees) }
func (m Menu) refuses() bool { return slices.ContainsFunc(m.Options, Option.refuses) }

func lastList(f Frame) Menu {
	m := Menu{Selected: -1, Start: lastIndex(f.Lines, func(line string) bool { return parseItem(line).number == 1 })}
	if m.Start < 0 {
		return Menu{}
	}
	column := 0
	for m.End = m.Start; m.End < len(f.Lines); m.End++ {
		it := parseItem(f.Lines[m.End])
		if it.number == len(m.Options)+1 && (column == 0 || it.column <= column) {
			if it.marked {
				m.Selected = len(m.Options)
			}
			m.Options, column = append(m.Options, Option{Label: it.label, Key: strconv.Itoa(it.number)}), it.column
			continue
		}
		line := unbox(f.Lines[m.End])
		if line == "" || indent(line) < column {
			break
		}
		m.Options[len(m.Options)-1].Label += " " + strings.TrimSpace(line)
	}
	return m
}

type item struct {
	number int // 0 if the line is no item
	marked bool
	label  string
	column int // where the label starts
}

func parseItem(line string) item {
	line = unbox(line)
	text := strings.TrimLeft(line, " ")
	rest := strings.TrimLeft(text, "❯›●>▶→ ")
	if len(rest) < 4 || rest[0] < '1' || rest[0] > '9' || (rest[1:3] != ". " && rest[1:3] != ") ") {
		return item{}
	}
	return item{
		number: int(rest[0] - '0'), marked: rest != text, label: strings.TrimSpace(rest[3:]),
		column: utf8.RuneCountInString(line[:len(line)-len(rest)]) + 3,
	}
}

// unbox blanks the sides of a box, and keeps the columns of what is in it.
func unbox(line string) string {
	if inner, ok := strings.CutPrefix(line, "│"); ok {
		line = " " + strings.TrimSuffix(inner, "│")
	}
	return strings.TrimRight(line, " ")
}

// Agrees reports whether o is a yes of any kind.
func (o Option) Agrees() bool {
	return opensWith(o.Label, "yes", "allow", "approve", "accept", "proceed", "run", "always")
}

func (o Option) refuses() bool {
	return opensWith(o.Label, "no", "deny", "reject", "cancel", "decline", "skip", "abort", "don't")
}

func opensWith(label string, words ...string) bool {
	found := wordsOf(label)
	return len(found) > 0 && slices.Contains(words, found[0])
}

// OneTimeYes returns the one option that agrees to this call and to nothing more.
// It goes by a closed list of words, since there is no end to the ways of saying "always".
func OneTimeYes(options []Option) (Option, bool) {
	plain := []string{"yes", "y", "allow", "approve", "accept", "proceed", "run", "it", "this", "command", "once", "just", "only", "time", "now"}
	found := slices.DeleteFunc(slices.Clone(options), func(o Option) bool {
		return !o.Agrees() || slices.ContainsFunc(wordsOf(o.Label), func(word string) bool { return !slices.Contains(plain, word) })
	})
	if len(found) != 1 {
		return Option{}, false
	}
	return found[0], true
}

// trusts reports whether m asks for trust in a folder, where even a plain yes lasts.
func trusts(f Frame, m Menu) bool {
	question := lastIndex(f.Lines[:m.Start], func(line string) bool { return strings.Contains(line, "?") })
	text := m.Options[0].Label
	if question >= 0 {
		text += " " + f.Lines[question]
	}
	return slices.Contains(wordsOf(text), "trust")
}
