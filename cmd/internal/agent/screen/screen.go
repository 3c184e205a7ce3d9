// Package screen reads an agent CLI's approval prompt off a picture of its terminal,
// and tells a live prompt from text that only looks like one. It decides nothing
// about the call, and touches no terminal, disk or clock.
package screen

import (
	"context"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/hook"
)

// A Frame is what a terminal shows at one moment.
type Frame struct {
	Lines []string // top to bottom, with no trailing spaces
	Width int
	Dir   string // where the CLI was started
}

// An Option is one answer that a prompt offers.
type Option struct {
	Label string // on one line, however it was wrapped
	Key   string // what chooses it
}

// A Prompt is a CLI's question whether a tool call may run.
type Prompt struct {
	Provider string
	Call     hook.Call // by the likeliest reading
	Others   []string  // the other inputs that would be drawn the same way; each must pass too
	Options  []Option
	Yes      Option // the one-time yes
	Selected int    // the index of the option that Enter would choose
	Cut      bool   // the call is not wholly on screen
	Shown    string // the rest of what the prompt says, such as a file's new text
}

// Same reports whether q asks what p does, and offers the same answers.
func (p Prompt) Same(q Prompt) bool {
	return p.Call == q.Call && p.Cut == q.Cut && p.Yes == q.Yes && p.Shown == q.Shown &&
		slices.Equal(p.Others, q.Others) && slices.Equal(p.Options, q.Options)
}

// A Miss is approval-shaped text that a gate rejected.
type Miss struct {
	Provider string
	Reason   string   // which gate
	Known    bool     // the provider's parser recognised its widget
	Stale    bool     // the CLI has moved on, or is only quoting a prompt
	Tail     []string // the last lines of the frame, not yet redacted
}

// The reasons for a Miss.
const (
	UnknownWidget = "unknown_widget"
	NotAtBottom   = "not_at_bottom"
	NoSelection   = "no_selection"
	NoFooter      = "no_footer"
	NoOneTimeYes  = "no_one_time_yes"
	NoCall        = "no_call"
)

// An Outcome is what came of trying to approve a prompt.
type Outcome string

// The outcomes. Only Approved and StillThere follow a keystroke.
const (
	Approved   Outcome = "approved"
	Stale      Outcome = "stale"
	UserTyping Outcome = "user_typing"
	StillThere Outcome = "still_there"
)

// A Terminal is a running CLI's.
type Terminal interface {
	Frame() Frame
	// Approve sends p's one-time yes, once, if reread finds the very same prompt on
	// the live screen and the user is not typing. It then waits for the prompt to go.
	Approve(ctx context.Context, p Prompt, reread func(Frame) *Prompt) Outcome
}

const tailLines = 40

// Read returns the live prompt in f, or else why what looks like one is not taken
// for it. Both are nil when nothing approval-shaped is there.
func Read(provider string, f Frame) (*Prompt, *Miss) {
	m, ok := FindMenu(f)
	if !ok {
		return nil, nil
	}
	w := parse(provider, f, m)
	if !w.known && trusts(f, m) {
		return nil, nil
	}
	yes, once := OneTimeYes(m.Options)
	miss := &Miss{Provider: provider, Known: w.known, Tail: tail(f)}
	switch {
	case !w.atBottom:
		miss.Reason, miss.Stale = NotAtBottom, true
	case !w.known:
		miss.Reason = UnknownWidget
	case m.Selected < 0:
		miss.Reason = NoSelection
	case !w.closed:
		miss.Reason = NoFooter
	case !once:
		miss.Reason = NoOneTimeYes
	case w.tool == "" || len(w.readings) == 0:
		miss.Reason = NoCall
	default:
		return &Prompt{
			Provider: provider, Call: hook.Call{Tool: w.tool, Input: w.readings[0], Dir: f.Dir, Dialect: hook.Dialect(provider)},
			Others: w.readings[1:], Options: m.Options, Yes: yes, Selected: m.Selected, Cut: w.cut, Shown: w.shown,
		}, nil
	}
	return nil, miss
}

// A widget is what a provider's parser makes of the lines round a menu.
type widget struct {
	known    bool
	atBottom bool // nothing follows it but what follows a live one
	closed   bool // it is drawn to its last line
	tool     string
	readings []string
	cut      bool
	shown    string
}

func parse(provider string, f Frame, m Menu) widget {
	var w widget
	switch hook.Dialect(provider) {
	case hook.Claude:
		w = claude(f, m)
	case hook.Codex:
		w = codex(f, m)
	case hook.Gemini:
		w = gemini(f, m)
	}
	if !w.known {
		return widget{atBottom: onlyHints(f.Lines[m.End:])}
	}
	return w
}

// onlyHints reports whether lines hold no more than a border and help on the keys.
func onlyHints(lines []string) bool {
	return !slices.ContainsFunc(lines, func(line string) bool {
		text := strings.ToLower(strings.Trim(line, " │╰╯└┘─"))
		return text != "" && !slices.ContainsFunc(wordsOf(text), func(word string) bool {
			return slices.Contains([]string{"esc", "enter", "tab", "select", "choice", "choose", "confirm", "cancel"}, word)
		})
	})
}

func tail(f Frame) []string {
	lines := trimBlank(f.Lines)
	return slices.Clone(lines[max(0, len(lines)-tailLines):])
}

func trimBlank(lines []string) []string {
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// flow joins wrapped prose.
func flow(lines []string) string {
	return strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
}

// lastIndex is the index of the last line that matches, or -1.
func lastIndex(lines []string, match func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if match(line) {
			return i
		}
	}
	return -1
}
