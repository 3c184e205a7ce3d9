package rescue

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/screen"
	"github.com/walle/walle/cmd/internal/agent/warden"
)

// Question is a prompt as the warden takes it.
func (r *Rescuer) Question(p screen.Prompt, source string) warden.Question {
	return warden.Question{Call: p.Call, Others: p.Others, Cut: p.Cut, Source: source, Provider: p.Provider, Session: r.Session}
}

// Judge is the warden's, except that a prompt which exists to ask a person is left to
// one. If walle's hook raised it, a person has been told already.
func (r *Rescuer) Judge(ctx context.Context, p screen.Prompt, source string) (d gate.Decision, told bool) {
	if d, ok := r.referred(p); ok {
		return d, true
	}
	q := r.Question(p, source)
	if !p.Held {
		return r.warden.Judge(ctx, q), false
	}
	if d, _ = r.warden.Explain(q); d.Decision == gate.Approve {
		d = gate.Decision{Decision: gate.Escalate, Stage: gate.StageRules, Risk: d.Risk, Reason: "One of the CLI's own rules or hooks asks for a person."}
	}
	r.warden.Record(q, d)
	return d, false
}

// referred returns the hook's last word on a prompt's call, if that was to escalate.
// The hook saw the exact call and its folder, so a screen must not overrule it.
func (r *Rescuer) referred(p screen.Prompt) (gate.Decision, bool) {
	call := gist(p.Call.Tool, r.warden.Mask(p.Call.Input))
	found, err := warden.Trail(r.ledger, 1, func(e warden.Entry) bool {
		return e.At.Before(r.started) || e.Source == warden.FromHook && gist(e.Tool, e.Input) == call
	})
	if r.warn(err); len(found) == 0 || found[0].At.Before(r.started) {
		return gate.Decision{}, false
	}
	return found[0].Decision, found[0].Decision.Decision == gate.Escalate
}

// gist is what a call's input keeps when it is drawn: a command is wrapped, and a path made relative.
func gist(tool, input string) string {
	if tool != "Bash" {
		input = filepath.Base(input)
	}
	return strings.Join(strings.Fields(input), "")
}
