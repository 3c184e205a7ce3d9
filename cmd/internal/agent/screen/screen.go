// Package screen reads an agent CLI's approval prompt off a picture of its terminal,
// and tells a live prompt from text that only looks like one. It decides nothing
// about the call, and touches no terminal, disk or clock.
package screen

import (
	"context"
	"slices"

	"github.com/walle/walle/cmd/internal/agent/hook"
)

// A Frame is what a terminal shows at one moment.
type Frame struct {
	Lines  []string // top to bottom, with no trailing spaces
	Width  int
	Cursor bool   // it is visible
	Dir    string // where the CLI was started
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
	Held     bool   // a rule or a hook in the CLI's own settings wants a person to answer
	Shown    string // the rest of what the prompt says, such as a file's new text
}

// Same reports whether q asks what p does, and offers the same answers.
func (p Prompt) Same(q Prompt) bool {
	return p.Call == q.Call && p.Cut == q.Cut && p.Held == q.Held && p.Yes == q.Yes && p.Shown == q.Shown &&
		slices.Equal(p.Others, q.Others) && slices.Equal(p.Options, q.Options)
}

// A Miss is approval-shaped text that a gate rejected.
type Miss struct {
	Provider string
	Reason   string   // which gate
	Known    bool     // the provider's parser recognised its widget
	Stale    bool     // the CLI has moved on, or is only quoting a prompt
	Tail     []string // the last lines of the frame, not yet redacted
	Parsed   *Prompt  // what the parser read, if only the footer is missing
}

// The reasons for a Miss.
const (
	UnknownWidget = "unknown_widget"
	NotAtBottom   = "not_at_bottom"
	CursorShown   = "cursor_shown"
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
