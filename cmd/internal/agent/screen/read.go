package screen

import (
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/hook"
)

const tailLines = 40

// Read returns the live prompt in f, or else why what looks like one is not taken
// for it. Both are nil when nothing approval-shaped is there.
func Read(provider string, f Frame) (*Prompt, *Miss) {
	m := lastList(f)
	if !m.agrees() {
		return nil, nil
	}
	w := parse(provider, f, m)
	if !w.known && (!m.refuses() || trusts(f, m)) { // in a known widget, the no may have scrolled away
		return nil, nil
	}
	lines := trimBlank(f.Lines)
	miss := &Miss{Provider: provider, Known: w.known, Tail: slices.Clone(lines[max(0, len(lines)-tailLines):])}
	switch yes, once := OneTimeYes(m.Options); {
	case !w.atBottom:
		miss.Reason, miss.Stale = NotAtBottom, true
	case f.Cursor && Knows(provider): // an editor shows its cursor, and these CLIs hide theirs while they ask
		miss.Reason, miss.Stale = CursorShown, true
	case !w.known:
		miss.Reason = UnknownWidget
	case m.Selected < 0:
		miss.Reason = NoSelection
	case !once:
		miss.Reason = NoOneTimeYes
	case len(w.readings) == 0:
		miss.Reason = NoCall
	default:
		p := &Prompt{
			Provider: provider, Call: hook.Call{Tool: w.tool, Input: w.readings[0], Dir: f.Dir, Dialect: hook.Dialect(provider)},
			Others: w.readings[1:], Options: m.Options, Yes: yes, Selected: m.Selected, Cut: w.cut, Held: w.held, Shown: w.shown,
		}
		if w.closed {
			return p, nil
		}
		miss.Reason, miss.Parsed = NoFooter, p
	}
	return nil, miss
}

// A widget is what a provider's parser makes of the lines round a menu.
type widget struct {
	known    bool
	atBottom bool // nothing follows it but what follows a live one
	closed   bool // it is drawn to its last line
	tool     string
	readings []string // of the call's input, the likeliest first
	cut      bool
	held     bool
	shown    string
}

// Knows reports whether there is a parser for a provider's prompts.
func Knows(provider string) bool { return parserOf(provider) != nil }

func parserOf(provider string) func(Frame, Menu) widget {
	switch hook.Dialect(provider) {
	case hook.Claude:
		return claude
	case hook.Codex:
		return codex
	case hook.Gemini:
		return gemini
	}
	return nil
}

func parse(provider string, f Frame, m Menu) widget {
	if parser := parserOf(provider); parser != nil {
		if w := parser(f, m); w.known {
			return w
		}
	}
	return widget{atBottom: onlyHints(f.Lines[m.End:])}
}

// command adds the readings of a shell command that was wrapped to width.
func (w *widget) command(lines []string, width int) {
	readings, all := Readings(lines, width)
	w.tool, w.readings, w.cut = "Bash", append(w.readings, readings...), w.cut || !all
}

// path adds the readings of one file's name.
func (w *widget) path(tool string, lines []string) {
	readings, all := join(trimBlank(lines), func(_, _ string) []string { return []string{"", " "} })
	shortened := len(readings) > 0 && (strings.Contains(readings[0], "…") || strings.Contains(readings[0], "..."))
	w.tool, w.readings, w.cut = tool, append(w.readings, readings...), w.cut || !all || shortened
}

// onlyHints reports whether lines hold no more than a border and help on the keys.
func onlyHints(lines []string) bool {
	hints := []string{"esc", "enter", "tab", "select", "choice", "choose", "confirm", "cancel"}
	return !slices.ContainsFunc(lines, func(line string) bool {
		return strings.Trim(line, " │╰╯└┘─") != "" && !slices.ContainsFunc(wordsOf(line), func(word string) bool { return slices.Contains(hints, word) })
	})
}
