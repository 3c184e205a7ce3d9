// Package pattern reads a command off a prompt that no shipped parser knows: by a
// cautious fallback, or by a rule that a model proposed. It must not decide whether
// the command may run, and it touches no terminal, disk or clock.
package pattern

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/screen"
)

// maxIndent is the deepest that a live menu is drawn. CLIs indent what they quote.
const maxIndent = 4

// A widget is a menu that looks live, and the text that may belong to it.
type widget struct {
	provider string
	frame    screen.Frame
	menu     screen.Menu
	yes      screen.Option
	top      int      // where body starts in the frame
	body     []string // from the menu before, or the top of the screen; without boxes or margins
}

// find applies the gates that no rule can lift.
func find(provider string, f screen.Frame) (widget, *Fault) {
	_, miss := screen.Read(provider, f)
	menu, ok := screen.FindMenu(f)
	if !ok || miss == nil || miss.Stale || menu.Selected < 0 || quoted(f, menu) {
		return widget{}, &Fault{NotLive, "the menu does not look like a live one"}
	}
	yes, ok := screen.OneTimeYes(menu.Options)
	if !ok {
		return widget{}, &Fault{NoOneTimeYes, "no answer is plainly a yes for this one time"}
	}
	w := widget{provider: provider, frame: f, menu: menu, yes: yes}
	if before, ok := screen.FindMenu(screen.Frame{Lines: f.Lines[:menu.Start]}); ok {
		w.top = before.End
	}
	for _, line := range f.Lines[w.top:menu.Start] {
		w.body = append(w.body, bare(line))
	}
	return w, nil
}

// Readable reports whether f has a menu that some rule could be used on.
func Readable(provider string, f screen.Frame) *Fault {
	_, fault := find(provider, f)
	return fault
}

func quoted(f screen.Frame, m screen.Menu) bool {
	fences := 0
	for _, line := range f.Lines[:m.Start] {
		if strings.HasPrefix(bare(line), "```") {
			fences++
		}
	}
	marked := slices.ContainsFunc(f.Lines[m.Start:m.End], func(line string) bool {
		return len(line)-len(strings.TrimLeft(line, " ")) <= maxIndent
	})
	return fences%2 == 1 || !marked
}

// prompt takes body[from:to], less its first skip bytes, for the command.
func (w widget) prompt(from, to, skip int) *screen.Prompt {
	for to > from && (w.body[to-1] == "" || isBorder(w.body[to-1])) {
		to--
	}
	if to == from {
		return nil
	}
	lines := slices.Clone(w.body[from:to])
	lines[0] = lines[0][skip:]
	readings, all := screen.Readings(lines, 0) // its column is unknown, so any break may be a wrap
	if len(readings) == 0 {
		return nil
	}
	return &screen.Prompt{
		Provider: w.provider,
		Call:     hook.Call{Tool: "Bash", Input: readings[0], Dir: w.frame.Dir, Dialect: hook.Dialect(w.provider)},
		Others:   readings[1:],
		Options:  w.menu.Options, Yes: w.yes, Selected: w.menu.Selected,
		Cut: !all || slices.ContainsFunc(lines, elided) || w.atEdge(to-1),
	}
}

// atEdge reports whether a line is so long that the screen may have clipped it.
func (w widget) atEdge(i int) bool {
	const margin = 4
	return utf8.RuneCountInString(strings.TrimRight(w.frame.Lines[w.top+i], " │┃")) >= w.frame.Width-margin
}

// elided reports whether a line has one of the marks that stand for text left out.
func elided(line string) bool {
	line = strings.ToLower(strings.ReplaceAll(line, "/...", "")) // a Go package pattern
	return slices.ContainsFunc([]string{"…", "...", "⋮", "more line", " lines)", " lines]", "truncated", "hidden", "to expand"},
		func(mark string) bool { return strings.Contains(line, mark) })
}

// Surroundings returns each line above f's menu, and what follows each label or
// prompt sign in it: all that a misreading could have left out of the command.
func Surroundings(f screen.Frame) []string {
	menu, _ := screen.FindMenu(f)
	var texts []string
	for _, line := range f.Lines[:menu.Start] {
		for line = bare(line); line != ""; {
			texts = append(texts, line)
			at := strings.IndexAny(line, ":$>❯›")
			if at < 0 {
				break
			}
			_, size := utf8.DecodeRuneInString(line[at:])
			line = strings.TrimSpace(line[at+size:])
		}
	}
	return texts
}

// Layout sums up f's menu without the parts that vary from call to call.
func Layout(f screen.Frame) string {
	menu, _ := screen.FindMenu(f)
	var openings []string
	for _, o := range menu.Options {
		found := wordsOf(o.Label)
		openings = append(openings, strings.Join(found[:min(2, len(found))], " "))
	}
	return strings.Join(openings, "|")
}

// bare returns a line without the sides of its boxes, or its margins.
func bare(line string) string {
	for {
		line = strings.TrimSpace(line)
		side, size := utf8.DecodeRuneInString(line)
		if side != '│' && side != '┃' {
			return line
		}
		line = strings.TrimSuffix(line[size:], string(side))
	}
}

func isBorder(line string) bool {
	return line != "" && !strings.ContainsFunc(line, func(r rune) bool { return r < '─' || r > '╿' })
}

// isDetail reports whether a line is blank, a border, or such as "Reason: to test it".
func isDetail(line string) bool {
	label, _, ok := strings.Cut(line, ": ")
	return line == "" || isBorder(line) || ok && isLabel(label)
}

func isLabel(text string) bool { return isProse(text, "") && len(strings.Fields(text)) <= 3 }

// isProse reports whether text opens with a capital, as a command does not, and
// holds only letters, digits, spaces and the given marks.
func isProse(text, marks string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(first) && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != ' ' && !strings.ContainsRune(marks, r)
	})
}

// aboutCommand reports whether a prompt's own words say that it is for running
// something. Any other consent is not the policy's to give.
func aboutCommand(texts ...string) bool {
	return slices.ContainsFunc(wordsOf(strings.Join(texts, " ")), func(word string) bool {
		return slices.Contains([]string{"command", "run", "exec", "execute", "execution", "shell", "bash", "terminal"}, word)
	})
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}

// lastFilled returns the index of the last line that holds text, or -1.
func lastFilled(lines []string) int {
	for i, line := range slices.Backward(lines) {
		if line != "" && !isBorder(line) {
			return i
		}
	}
	return -1
}

// only returns the index of the one line that matches, or -1 if none or several do.
func only(lines []string, match func(string) bool) int {
	i := slices.IndexFunc(lines, match)
	if i < 0 || slices.ContainsFunc(lines[i+1:], match) {
		return -1
	}
	return i
}
