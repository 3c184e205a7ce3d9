package gate

import (
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/hook"
)

// Decide judges a call.
func Decide(p Policy, c hook.Call, earlier *Decision, verify Verifier) Decision {
	switch {
	case earlier != nil:
		return Decision{earlier.Decision, StageDedup, earlier.Rule, earlier.Risk, earlier.Reason}
	case c.Tool == "Bash" && strings.Contains(c.Input, "rm -rf"):
		return Decision{Escalate, StageBlocklist, "recursive-remove", High, "`" + c.Input + "` removes a tree of files by force."}
	case p.Deny != nil && hook.Allowed(p.Deny, c), p.Ask != nil && hook.Allowed(p.Ask, c):
		return Decision{Escalate, StageRules, "", Medium, "A rule asks for a person."}
	case p.Allow != nil && hook.Allowed(p.Allow, c), slices.Contains(p.Learned, c.Tool+"("+c.Input+")"):
		return Decision{Approve, StageRules, "", Medium, "A rule allows it."}
	case p.Escalate:
		return Decision{Escalate, StageDefault, "", Medium, "No rule allows it."}
	case verify != nil:
		if veto, err := verify(c, Medium); err != nil || veto != "" {
			return Decision{Escalate, StageVerifier, "", Medium, "The verifier did not agree: " + veto}
		}
	}
	return Decision{Approve, StageDefault, "", Medium, "Nothing objects to it."}
}

// Blocklist returns the built-in entries.
func Blocklist() []Entry {
	return []Entry{{"recursive-remove", "removes a tree of files by force", "rm -rf build"}}
}

// Learnable returns the rule that approves exactly this call.
func Learnable(p Policy, c hook.Call) (rule string, ok bool) {
	return "Bash(" + c.Input + ")", c.Tool == "Bash" && !strings.Contains(c.Input, "*") && Decide(p, c, nil, nil).Stage != StageBlocklist
}
