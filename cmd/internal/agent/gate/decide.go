package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate/blocklist"
	"github.com/walle/walle/cmd/internal/agent/gate/shell"
	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/model/words"
)

// Decide judges a call. Earlier is what was just decided on this very prompt, if
// anything was, and verify is nil if there is no verifier.
func Decide(p Policy, c hook.Call, earlier *Decision, verify Verifier) Decision {
	call := hook.Parse(c)
	if d, ok := unreadable(call); ok {
		return d
	}
	if earlier != nil {
		d := *earlier
		d.Stage = StageDedup
		return d
	}
	if d, ok := p.forbids(call); ok {
		return d
	}
	if d, ok := p.rules(call); ok {
		return d
	}
	risk, all := riskOf(call), subject(call, call.Input)
	if p.Escalate && !call.Bookkeeping() {
		return Decision{Escalate, StageDefault, "", risk, "No rule allows " + subject(call, call.Unallowed(p.Allow)) + ", and the default is to escalate."}
	}
	if d := (Decision{Approve, StageDefault, "", risk, "Neither the blocklist nor a rule stops " + all + "."}); verify == nil || !d.Doubtful() {
		return d
	}
	switch veto, err := verify(c, risk); {
	case err != nil:
		return Decision{Escalate, StageVerifier, "", risk, "The verifier could not judge " + all + ": " + clause(err.Error())}
	case veto != "":
		return Decision{Escalate, StageVerifier, "", risk, "The verifier objects to " + all + ": " + clause(veto)}
	}
	return Decision{Approve, StageVerifier, "", risk, "The verifier has no objection to " + all + "."}
}

func unreadable(call hook.Parsed) (Decision, bool) {
	d := Decision{Decision: Escalate, Stage: StageParse, Risk: High}
	switch doubt := call.Script.Doubt; {
	case call.Err != nil:
		d.Reason = "The call cannot be parsed: " + clause(call.Err.Error())
	case doubt != nil:
		d.Reason = subject(call, doubt.Source) + " " + clause(doubt.Why)
	}
	return d, d.Reason != ""
}

// forbids is the part of the policy that nothing allowed or learned can override.
func (p Policy) forbids(call hook.Parsed) (Decision, bool) {
	if c, e := blocklist.Match(call.Script.Commands, blocklist.Setting{Workspace: call.Root, Policy: p.File}, p.Unblock); c != nil {
		return Decision{Escalate, StageBlocklist, e.ID, High, subject(call, c.Source) + " " + e.Description + "."}, true
	}
	if rule, part, ok := call.CaughtBy(p.Block); ok {
		return Decision{Escalate, StageBlocklist, rule, High, matches(call, part, "the blocklist's rule", rule)}, true
	}
	if rule, part, ok := call.CaughtBy(p.Deny); ok {
		return Decision{Escalate, StageRules, rule, riskOf(call), matches(call, part, "the deny rule", rule)}, true
	}
	if doubt := call.Script.Unset; doubt != nil { // last, since what is above says more
		return Decision{Escalate, StageParse, "", High, subject(call, doubt.Source) + " " + clause(doubt.Why)}, true
	}
	return Decision{}, false
}

func (p Policy) rules(call hook.Parsed) (Decision, bool) {
	if rule, ok := exact(call); ok && slices.Contains(p.Learned, rule) {
		return Decision{Approve, StageRules, rule, riskOf(call), "A person has approved " + subject(call, call.Input) + " before."}, true
	}
	if rule, part, ok := call.CaughtBy(p.Ask); ok {
		return Decision{Escalate, StageRules, rule, riskOf(call), matches(call, part, "the ask rule", rule)}, true
	}
	if rule, ok := call.AllowedBy(p.Allow); ok && rule != "" {
		reason := "The allow rules cover all of " + subject(call, call.Input) + "."
		return Decision{Approve, StageRules, rule, riskOf(call), reason}, true
	}
	return Decision{}, false
}

func riskOf(call hook.Parsed) Risk {
	switch {
	case slices.ContainsFunc(call.Script.Commands, func(c *shell.Command) bool { return c.Elevated || c.Remote }):
		return High
	case call.OnlyReads():
		return Low
	}
	return Medium
}

// Blocklist returns the built-in entries.
func Blocklist() []Entry {
	var entries []Entry
	for _, e := range blocklist.Entries() {
		entries = append(entries, Entry{e.ID, e.Description, e.Example})
	}
	return entries
}

// maxQuote keeps a reason to what fits in an alert, in characters.
const maxQuote = 200

// subject names a part of a call, on one line that is safe to print.
func subject(call hook.Parsed, part string) string {
	quoted := "`" + words.Visible(words.Line(part, maxQuote)) + "`"
	switch {
	case call.Tool == "Bash":
		return quoted
	case part == "":
		return words.Visible(words.Line(call.Tool, maxQuote))
	}
	return words.Visible(words.Line(call.Tool, maxQuote)) + " of " + quoted
}

func matches(call hook.Parsed, part, kind, rule string) string {
	return fmt.Sprintf("%s matches %s %s", subject(call, part), kind, clause(rule))
}

// clause ends a sentence with words from elsewhere.
func clause(text string) string {
	return cmp.Or(strings.TrimSuffix(words.Visible(words.Line(text, maxQuote)), "."), "no reason was given") + "."
}
