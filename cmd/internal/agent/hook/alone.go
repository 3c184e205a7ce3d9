package hook

import (
	"encoding/json"
	"io"
)

// These answer for a hook in a user's own settings, where no keeper stands behind it.

// Grant says yes to this one call, as far as the CLI lets a hook say so, and
// otherwise raises no objection.
func (a Ask) Grant(w io.Writer) error {
	var r reply
	switch {
	case a.Planning || a.Tool == "ExitPlanMode" || a.Tool == "EnterPlanMode" || a.Tool == "AskUserQuestion":
		// A yes here would switch a mode, or answer in the user's name.
	case a.Prompting:
		r.Specific = &specific{Event: permissionRequest, Prompt: &promptAnswer{"allow"}}
	case a.Dialect == Claude:
		r.Specific = &specific{Event: "PreToolUse", Decision: "allow", Reason: "walle's gate approved this call"}
	case a.Dialect == Gemini:
		r.Decision = "allow"
	}
	return json.NewEncoder(w).Encode(r)
}

// CanRefer reports whether the CLI can be made to ask its user. Before a tool call,
// Codex would take that request for a broken hook, and run the tool. Gemini CLI would
// wait for ever if it is headless, which a hook is not told.
func (a Ask) CanRefer() bool {
	return a.Prompting || a.Dialect == Claude || a.Dialect == Gemini && a.Attended
}

// Refer leaves the call to the user, or denies it if the CLI cannot ask.
func (a Ask) Refer(w io.Writer, reason string) error {
	var r reply
	switch {
	case !a.CanRefer():
		r = denial(a.Dialect, Verdict{Reason: reason})
	case a.Prompting:
		r.Message = reason
	case a.Dialect == Gemini:
		r.Decision, r.Reason, r.Message = "ask", reason, reason
	default:
		r.Specific = &specific{Event: "PreToolUse", Decision: "ask", Reason: reason}
	}
	return json.NewEncoder(w).Encode(r)
}
