// Package gate decides whether an agent's tool call may go ahead or must wait for a
// person. It must not run, record or answer anything.
package gate

import (
	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/internal/toolrule"
)

// A Policy is what the user has said about the gate. The zero value is the default.
type Policy struct {
	File             string   // that holds it
	Escalate         bool     // what no rule allows waits for a person
	Allow, Ask, Deny []string // rules
	Block            []string // rules added to the blocklist
	Unblock          []string // ids of the built-in entries that are off
	Learned          []string // exact rules, from Learnable
}

// A Verdict says whether a call goes ahead.
type Verdict string

// The verdicts.
const (
	Approve  Verdict = "approve"
	Escalate Verdict = "escalate"
)

// A Stage is the step of the policy that decided.
type Stage string

// The stages, in their order.
const (
	StageParse     Stage = "parse"
	StageDedup     Stage = "dedup"
	StageBlocklist Stage = "blocklist"
	StageRules     Stage = "rules"
	StageVerifier  Stage = "verifier"
	StageDefault   Stage = "default"
)

// Risk is how much harm a call could do.
type Risk string

// The risks.
const (
	Low    Risk = "low"    // it only reads
	Medium Risk = "medium" // it can change something
	High   Risk = "high"   // it is blocklisted, cannot be read, or runs as another user or on another machine
)

// A Decision is a verdict with its grounds.
type Decision struct {
	Decision Verdict `json:"decision"`
	Stage    Stage   `json:"stage"`
	Rule     string  `json:"rule,omitempty"` // the rule as it was written, or the id of a built-in entry
	Risk     Risk    `json:"risk"`
	Reason   string  `json:"reason"` // one sentence, which may quote the call
}

// Doubtful reports whether a verifier, if there is one, must still see the call.
func (d Decision) Doubtful() bool {
	return d.Decision == Approve && d.Stage == StageDefault && d.Risk != Low
}

// A Verifier gives a second opinion. It returns why the call should wait, or nothing.
type Verifier func(hook.Call, Risk) (veto string, err error)

// An Entry describes one kind of call on the built-in blocklist.
type Entry struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Example     string `json:"example"`
}

// CheckRule says what is wrong with a rule, if anything.
func CheckRule(text string) error {
	_, err := toolrule.Parse(text)
	return err
}
