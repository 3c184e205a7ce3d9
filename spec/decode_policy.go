package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/internal/toolrule"
	"github.com/walle/walle/spec/internal/document"
)

const (
	defaultVerifierTimeout = 30 * time.Second
	// A CLI that tires of waiting for its hook runs the tool, and Claude Code's default patience is ten minutes.
	maxVerifierTimeout = 5 * time.Minute
)

// definePolicy decodes the folder's one Policy, or gathers why it has no valid one.
func (f *folder) definePolicy(all []*recipe) (p Policy) {
	var first *recipe
	var problems []Problem
	missing := len(ofKind(all, kindPolicy)) == 0
	for _, r := range all {
		if r.kind != kindPolicy && !r.mayHidePolicy() && (!missing || !r.standsForPolicy(f.settings.PolicyFile)) {
			continue
		}
		if r.kind == kindPolicy && !r.unread {
			if p = f.decodePolicy(decoder{recipe: r}); first == nil {
				first = r
			} else {
				r.report(r.root.Fault(fmt.Sprintf("the Policy is defined twice: at %s and at %s", first.place(), r.place()),
					"merge them into one document"))
			}
		}
		problems = append(problems, r.problems...)
	}
	if sortProblems(problems); len(problems) > 0 {
		return Policy{File: problems[0].File, Problems: problems[:min(len(problems), maxProblems)]}
	}
	return p
}

// mayHidePolicy reports whether an invalid recipe seems to be a Policy that is damaged
// past recognition, or to have swallowed one. To go by the defaults meanwhile would
// approve what its author had denied.
func (r *recipe) mayHidePolicy() bool {
	return len(r.problems) > 0 && slices.ContainsFunc(r.root.Entries(), func(n *node) bool {
		return slices.Contains([]string{"allow", "ask", "deny", "blocklist", "verifier"}, n.Key) ||
			n.Key == "default" && strings.EqualFold(n.Text(), "escalate")
	})
}

// standsForPolicy reports whether a recipe that cannot be made out is where the Policy
// last was, or is named like one.
func (r *recipe) standsForPolicy(last string) bool {
	return (r.obscure || r.unread) && within(r.file, last) || r.obscure && strings.Contains(r.name, "polic")
}

func (f *folder) decodePolicy(d decoder) Policy {
	blocklist, rescue := d.root.Get("blocklist"), d.root.Get("rescue").Get("models")
	p := Policy{
		File:      d.file,
		Escalate:  d.root.Get("default").Text() == "escalate",
		Allow:     someOrNull(d.root.Get("allow"), d.allowRule),
		Ask:       someOrNull(d.root.Get("ask"), d.policyRule),
		Deny:      someOrNull(d.root.Get("deny"), d.policyRule),
		Block:     someOrNull(blocklist.Get("add"), d.policyRule),
		Unblock:   someOrNull(blocklist.Get("remove"), d.blocklistID),
		Verifier:  f.verifier(d, d.root.Get("verifier")),
		Rescue:    f.ownRoutes(d, rescue),
		Telemetry: d.address(d.root.Get("telemetry"), "http", "https"),
	}
	if rescue == nil {
		p.Rescue = p.Verifier.Routes
	}
	return p
}

// someOrNull is some for a list that may be left with every item commented out.
func someOrNull(n *node, decode func(*node) string) []string {
	if n.Is(document.Null) {
		return nil
	}
	return some(n, decode)
}

func (d decoder) allowRule(n *node) string {
	if n.Text() == "*" {
		d.fail(n, `: only ask, deny and blocklist.add can name every tool`, "write `default: approve`")
	}
	return d.policyRule(n)
}

// policyRule refuses a mistyped tool, since a rule for one would stop nothing.
func (d decoder) policyRule(n *node) string {
	if n.Text() == "*" {
		return "*"
	}
	if r, err := toolrule.Parse(d.toolRule(n)); err == nil {
		if hint := toolrule.Mistyped(r.Tool); hint != "" {
			d.fail(n, ": there is no tool named "+document.Quote(r.Tool), hint)
		}
	}
	return n.Text()
}

func (d decoder) blocklistID(n *node) string {
	if ids := toolrule.BlocklistIDs(); !slices.Contains(ids, n.Text()) {
		d.fail(n, ": the blocklist has no entry "+document.Quote(n.Text()), name.Hint(n.Text(), ids, "`walle gate blocklist` lists the ids"))
	}
	return n.Text()
}

func (f *folder) verifier(d decoder, n *node) Verifier {
	if n == nil {
		return Verifier{}
	}
	d.exactlyOne(n, "models", "command")
	v := Verifier{
		Routes: f.ownRoutes(d, n.Get("models")), Command: d.command(n.Get("command")),
		Timeout: cmp.Or(d.duration(n.Get("timeout")), defaultVerifierTimeout),
	}
	if v.Timeout > maxVerifierTimeout {
		d.fail(n.Get("timeout"), " is above 5m", "lower it; an agent waits this long for each call")
	}
	return v
}

func (f *folder) ownRoutes(d decoder, models *node) []Route {
	d.checkRoutes(models)
	return some(models, func(n *node) Route { return f.route(d, n, n, ": ") })
}
