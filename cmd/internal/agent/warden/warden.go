// Package warden is the one way to a decision of the approval gate, for jobs, hooks
// and terminals alike. To the pure gate it adds the learned rules, the verifier, the
// audit trail and alerts. It must not run a call, or answer the agent that made it.
package warden

import (
	"context"
	"os"
	"slices"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/spec"
)

// The sources of questions.
const (
	FromJob    = "job"
	FromHook   = "hook"
	FromShadow = "shadow"
	FromRescue = "rescue"
)

// The stages that the pure gate does not know.
const (
	StagePolicy  gate.Stage = "policy"  // the Policy is invalid
	StageLearned gate.Stage = "learned" // a learned rule approved; LearnedID of the decision's Rule names it
)

// A Warden applies one Policy. It is safe for concurrent use once its fields are set.
type Warden struct {
	// Masker hides a job's own secrets, which a Warden does not know of. It may be nil.
	Masker *mask.Masker
	// Env is what an agent's commands inherit. It starts as this process's own.
	Env environ.Env
	// Warn is told of trouble that changes no decision, such as an audit entry that
	// could not be written. It may be nil.
	Warn func(error)

	ledger   *ledger.Ledger
	recipes  string // the folder
	policy   spec.Policy
	settings spec.Settings
	known    func() *mask.Masker
}

// New returns a Warden. It reads nothing yet.
func New(l *ledger.Ledger, recipes string, p spec.Policy, s spec.Settings) *Warden {
	return &Warden{Env: os.Environ(), ledger: l, recipes: recipes, policy: p, settings: s, known: knownSecrets(p, s)}
}

// A Question is a call that awaits a decision, and where it comes from.
type Question struct {
	Call   hook.Call
	Others []string // other ways to read an input that was wrapped on a screen; every one must pass
	Cut    bool     // part of the input was not on the screen

	Source                      string
	Provider, Job, Run, Session string
}

// Rules returns what the pure gate needs of a Policy. It has no learned rules.
func Rules(p spec.Policy) gate.Policy {
	return gate.Policy{File: p.File, Escalate: p.Escalate, Allow: p.Allow, Ask: p.Ask, Deny: p.Deny, Block: p.Block, Unblock: p.Unblock}
}

// Judge decides a question, and adds that to the audit trail. The decision's Reason
// is masked.
func (w *Warden) Judge(ctx context.Context, q Question) gate.Decision {
	d, doubted := w.weigh(q)
	var answered string
	if doubted != nil {
		key := w.verifierKey(q, *doubted)
		d = gate.Decide(Rules(w.policy), *doubted, w.recall(key), func(c hook.Call, risk gate.Risk) (string, error) {
			veto, err := w.verify(ctx, q, c, risk)
			if err == nil {
				answered = key
			}
			return veto, err
		})
	}
	d = w.maskReason(q, d)
	w.audit(q, d, answered)
	return d
}

// Explain is Judge without effects. If verified is set, the verifier would be asked,
// and the decision is the one that stands unless it vetoes.
func (w *Warden) Explain(q Question) (d gate.Decision, verified bool) {
	d, doubted := w.weigh(q)
	return w.maskReason(q, d), doubted != nil
}

// weigh decides as far as it can without the verifier, and returns the reading of the
// call that the verifier must still see, if any: the riskiest.
func (w *Warden) weigh(q Question) (d gate.Decision, doubted *hook.Call) {
	if problems := w.policy.Problems; len(problems) > 0 {
		return escalation(StagePolicy, "The Policy is invalid: "+problems[0].Error()), nil
	}
	for i, input := range append([]string{q.Call.Input}, q.Others...) {
		c := q.Call
		c.Input, c.Env = input, w.Env
		switch next, doubt := w.weighReading(c); {
		case next.Decision != gate.Approve:
			return next, nil
		case doubt && (doubted == nil || next.Risk == gate.High):
			d, doubted = next, &c
		case i == 0:
			d = next
		}
	}
	if q.Cut {
		return escalation(gate.StageParse, "Part of the call is cut off on the screen."), nil
	}
	return d, doubted
}

// weighReading reads the learned rules only for a call that needs them.
func (w *Warden) weighReading(c hook.Call) (gate.Decision, bool) {
	rules := Rules(w.policy)
	d, doubt := w.rehearse(rules, c)
	if d.Decision == gate.Approve && !doubt {
		return d, false
	}
	if rules.Learned = w.activeRules(); len(rules.Learned) == 0 {
		return d, doubt
	}
	d, doubt = w.rehearse(rules, c)
	if d.Decision == gate.Approve && slices.Contains(rules.Learned, d.Rule) {
		d.Stage = StageLearned
	}
	return d, doubt
}

// rehearse decides as if the verifier agreed, and reports whether it would be asked.
func (w *Warden) rehearse(rules gate.Policy, c hook.Call) (d gate.Decision, asked bool) {
	d = gate.Decide(rules, c, nil, nil)
	return d, w.hasVerifier() && d.Doubtful()
}

func escalation(stage gate.Stage, reason string) gate.Decision {
	return gate.Decision{Decision: gate.Escalate, Stage: stage, Risk: gate.High, Reason: reason}
}

func (w *Warden) warn(err error) {
	if err != nil && w.Warn != nil {
		w.Warn(err)
	}
}
