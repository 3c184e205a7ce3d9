// Package hook reads the question that an agent's CLI asks before a tool call,
// writes the answer in that CLI's form, and matches a call against rules in Claude
// Code's syntax. It decides nothing by itself, and asks nobody.
package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
	"github.com/walle/walle/internal/toolrule"
)

// A Dialect is one CLI's form of the exchange.
type Dialect string

// The dialects.
const (
	Claude Dialect = "claude"
	Codex  Dialect = "codex"
	Gemini Dialect = "gemini"
)

// A Call is a tool call that has not yet run.
type Call struct {
	Tool    string  `json:"tool"`          // by Claude Code's name: Bash, Read, Edit, Write, mcp__server__tool
	Input   string  `json:"input"`         // the command, URL or query, or the paths, one to a line
	Dir     string  `json:"dir,omitempty"` // where relative paths start
	Root    string  `json:"-"`             // where relative patterns start, if not at Dir: an agent can move that
	Dialect Dialect `json:"dialect"`

	Env shell.Env `json:"-"` // that a command will inherit; nil for none
}

// An Ask is a Call as a hook gets it, with what the answer depends on.
type Ask struct {
	Call
	Session   string
	Prompting bool // the event is PermissionRequest: without an answer, the CLI asks its user
	Planning  bool // the user has told the CLI to change nothing
	Attended  bool // the user has promised to be there
}

// maxCall leaves room for a large file that is being written.
const maxCall = 32 << 20

const permissionRequest = "PermissionRequest"

// Read reads the call that a CLI puts on its hook's stdin.
func Read(r io.Reader) (Ask, error) {
	var in struct {
		Event   string          `json:"hook_event_name"`
		Turn    string          `json:"turn_id"` // Codex's alone
		Dir     string          `json:"cwd"`
		Mode    string          `json:"permission_mode"`
		Session string          `json:"session_id"`
		Tool    string          `json:"tool_name"`
		Input   json.RawMessage `json:"tool_input"`
		MCP     struct {
			Server string `json:"server_name"`
			Tool   string `json:"tool_name"`
		} `json:"mcp_context"`
	}
	call := &io.LimitedReader{R: r, N: maxCall}
	if err := json.NewDecoder(call).Decode(&in); err != nil && call.N == 0 {
		return Ask{}, fmt.Errorf("the tool call on stdin is over %d MiB; do it in smaller parts", maxCall>>20)
	} else if err != nil {
		return Ask{}, fmt.Errorf("cannot read the tool call on stdin: %w", err)
	}
	c := Call{Tool: toolrule.ToolName(in.Tool), Dir: in.Dir, Dialect: Claude}
	switch {
	case in.Event == "BeforeTool":
		c.Dialect = Gemini
	case in.Event != "PreToolUse" && in.Event != permissionRequest && in.Event != "":
		return Ask{}, fmt.Errorf("cannot answer the event %q; install the hook for PreToolUse, PermissionRequest or BeforeTool", in.Event)
	case in.Turn != "":
		c.Dialect = Codex
	}
	if in.Tool == "" {
		return Ask{}, errors.New("the tool call on stdin has no tool_name")
	}
	if in.MCP.Server != "" {
		c.Tool = "mcp__" + in.MCP.Server + "__" + in.MCP.Tool
	}
	c.take(in.Tool, in.Input)
	return Ask{Call: c, Session: in.Session, Prompting: in.Event == permissionRequest, Planning: in.Mode == "plan"}, nil
}

// A Verdict is the answer to a Call.
type Verdict struct {
	Allow   bool   `json:"allow,omitempty"`   // no objection: the CLI's own limits still apply
	Stop    bool   `json:"stop,omitempty"`    // deny, and end the launch; Codex can only deny
	Reason  string `json:"reason,omitempty"`  // for a denial
	Context string `json:"context,omitempty"` // words for the model
}

// TakesContext reports whether Context reaches the model when the call is allowed.
// It always does when the call is denied.
func (c Call) TakesContext() bool { return c.Dialect != Gemini }

type reply struct {
	Continue   *bool     `json:"continue,omitempty"`
	StopReason string    `json:"stopReason,omitempty"`
	Decision   string    `json:"decision,omitempty"`
	Reason     string    `json:"reason,omitempty"`
	Message    string    `json:"systemMessage,omitempty"`
	Specific   *specific `json:"hookSpecificOutput,omitempty"`
}

type specific struct {
	Event    string        `json:"hookEventName"`
	Decision string        `json:"permissionDecision,omitempty"`
	Reason   string        `json:"permissionDecisionReason,omitempty"`
	Context  string        `json:"additionalContext,omitempty"`
	Prompt   *promptAnswer `json:"decision,omitempty"`
}

type promptAnswer struct {
	Behavior string `json:"behavior"`
}

// Write answers c in a job, for the hook's stdout. The hook should then exit 0.
func Write(w io.Writer, c Call, v Verdict) error {
	var r reply
	switch {
	case !v.Allow || v.Stop:
		r = denial(c.Dialect, v)
	case v.Context != "" && c.TakesContext():
		// It gives no decision: Claude Code would take "allow" as a grant, over its own list of tools.
		r.Specific = &specific{Event: "PreToolUse", Context: v.Context}
	}
	return json.NewEncoder(w).Encode(r)
}

// denial always gives a reason, and never asks Codex to stop: it takes either for
// a broken hook, and runs the tool.
func denial(d Dialect, v Verdict) (r reply) {
	reason := cmp.Or(strings.TrimSpace(v.Reason+"\n\n"+v.Context), "walle denied this call")
	if v.Stop && d != Codex {
		r.Continue, r.StopReason = new(false), reason
	}
	if d == Gemini {
		r.Decision, r.Reason = "deny", reason
	} else {
		r.Specific = &specific{Event: "PreToolUse", Decision: "deny", Reason: reason}
	}
	return r
}
