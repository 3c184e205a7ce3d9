// Package rescue tries once to recover an approval prompt that the shipped parsers
// missed, and learns from that and from what a person does next. It must not decide
// that a call is safe, which is the warden's to say, nor type but through a Terminal.
package rescue

import (
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/rescue/pattern"
	"github.com/walle/walle/cmd/internal/agent/screen"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/spec"
)

// A Rescuer watches over one terminal. It is for one goroutine. Trouble with
// its records goes to the warden's Warn.
type Rescuer struct {
	// Session names the terminal in the audit trail. Set it before use.
	Session string

	ledger   *ledger.Ledger
	warden   *warden.Warden
	policy   spec.Policy
	settings spec.Settings

	started time.Time
	latest  approval
}

// New returns a Rescuer. It reads nothing yet.
func New(l *ledger.Ledger, w *warden.Warden, p spec.Policy, s spec.Settings) *Rescuer {
	return &Rescuer{ledger: l, warden: w, policy: p, settings: s, started: l.Clock.Now()}
}

// Read is screen.Read, and then the active parser rules and promoted fingerprints.
// It looks them up afresh, so that removing one takes effect in every terminal.
func (r *Rescuer) Read(provider string, f screen.Frame) (*screen.Prompt, *screen.Miss) {
	prompt, miss, _ := r.read(provider, f)
	return prompt, miss
}

func (r *Rescuer) read(provider string, f screen.Frame) (*screen.Prompt, *screen.Miss, rules) {
	prompt, miss := screen.Read(provider, f)
	if miss != nil && !miss.Stale {
		if prompt, by := r.readLearned(*miss, f); prompt != nil {
			return prompt, nil, by
		}
	}
	return prompt, miss, rules{}
}

func (r *Rescuer) readLearned(miss screen.Miss, f screen.Frame) (*screen.Prompt, rules) {
	if rule, prompt := r.readByRule(miss.Provider, f, func(p learned.Parser) bool { return p.State == learned.Active }); prompt != nil {
		return prompt, rules{parser: rule.ID}
	}
	if prompt := r.fallback(miss.Provider, f); prompt != nil {
		id := fingerprint(miss, f, prompt)
		// One that cannot be read goes the way of any miss, which sets it aside.
		if record, _ := learned.Rescues(r.ledger).Get(id); record.Promotion.State == learned.Active {
			return prompt, rules{fingerprint: id}
		}
	}
	return nil, rules{}
}

// readByRule returns the first of the wanted parser rules that reads f.
func (r *Rescuer) readByRule(provider string, f screen.Frame, wanted func(learned.Parser) bool) (learned.Parser, *screen.Prompt) {
	all, err := learned.Parsers(r.ledger).Mend()
	r.warn(err)
	for _, rule := range all {
		if rule.Provider == provider && wanted(rule) {
			if prompt, _ := r.readWith(rule.Rule, provider, f); prompt != nil {
				return rule, prompt
			}
		}
	}
	return learned.Parser{}, nil
}

func (r *Rescuer) readWith(rule pattern.Rule, provider string, f screen.Frame) (*screen.Prompt, *pattern.Fault) {
	parser, fault := rule.Compile()
	if fault != nil {
		return nil, fault
	}
	prompt, fault := parser.Read(provider, f)
	return r.doubting(prompt, f), fault
}

// fallback reads a missed prompt with no learned rule. Where the CLI's own parser
// knew the widget, no guess can do better than it did.
func (r *Rescuer) fallback(provider string, f screen.Frame) *screen.Prompt {
	switch _, miss := screen.Read(provider, f); {
	case miss == nil || miss.Stale:
		return nil
	case miss.Known:
		return miss.Parsed
	}
	return r.doubting(pattern.Generic(provider, f), f)
}

// doubting marks a prompt as cut if the policy forbids any other line above its
// menu. In an unknown layout, that line could be part of the command.
func (r *Rescuer) doubting(p *screen.Prompt, f screen.Frame) *screen.Prompt {
	if p != nil && !p.Cut {
		p.Cut = slices.ContainsFunc(pattern.Surroundings(f), func(text string) bool {
			return forbids(r.policy, hook.Call{Tool: "Bash", Input: text, Dir: f.Dir})
		})
	}
	return p
}

// forbids reports whether the blocklist, or a deny or ask rule, names a call.
func forbids(p spec.Policy, c hook.Call) bool {
	d := gate.Decide(warden.Rules(p), c, nil, nil)
	return d.Decision == gate.Escalate && (d.Stage == gate.StageBlocklist || d.Stage == gate.StageRules)
}

// Fingerprint names the miss in f, whatever else on the screen changes.
func (r *Rescuer) Fingerprint(miss screen.Miss, f screen.Frame) string {
	return fingerprint(miss, f, r.fallback(miss.Provider, f))
}

// fingerprint goes by the menu where no command could be read, so that a layout
// which defeats walle is one pattern and not one for every command.
func fingerprint(miss screen.Miss, f screen.Frame, p *screen.Prompt) string {
	subject := pattern.Layout(f)
	if p != nil {
		subject = p.Call.Tool + " " + p.Call.Input
	}
	return learned.Fingerprint(miss.Provider, subject, miss.Reason)
}

func (r *Rescuer) warn(err error) {
	if err != nil && r.warden.Warn != nil {
		r.warden.Warn(err)
	}
}
