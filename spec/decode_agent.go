package spec

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/internal/toolrule"
	"github.com/walle/walle/spec/internal/document"
)

// applyAgent is apply for the keys that count only if the job has a prompt.
func (d decoder) applyAgent(j *draft, n *node) {
	switch n.Key {
	case "models":
		d.checkRoutes(n)
	case "routing":
		j.agent.Strict = n.Text() == "strict"
	case "execution":
		j.agent.Plan = n.Text() == "plan"
	case "context":
		j.agent.Continued = n.Text() == "continued"
	case "stall_after":
		j.agent.StallAfter = d.duration(n)
	}
}

// checkRoutes reports what is wrong with routes whatever Providers there are.
func (d decoder) checkRoutes(models *node) {
	seen := make(map[string]bool)
	for _, n := range models.Items() {
		route := n.Text()
		switch provider, model, _ := strings.Cut(route, "/"); {
		case strings.ContainsFunc(route, unicode.IsSpace) || strings.Contains(route, ","):
			d.fail(n, ": "+document.Quote(route)+" is not one route", "write a list, such as [claude/opus, codex/gpt-5.5]")
		case provider == "" || model == "" || model[0] == '-':
			d.fail(n, ": "+document.Quote(route)+" is not a route", "write provider/model, such as claude/opus")
		case seen[route]:
			d.fail(n, " lists "+document.Quote(route)+" twice", "remove one of them")
		}
		seen[route] = true
	}
}

func (d decoder) toolRule(n *node) string {
	if r, err := toolrule.Parse(n.Text()); err != nil || r.Tool == "*" { // only a rule that stops calls can name every tool
		d.fail(n, ": "+document.Quote(n.Text())+" is not a tool rule", `write one rule to an item, as in [Read, "Bash(go test:*)"]`)
	} else if hint := r.Idle(); hint != "" {
		d.fail(n, ": "+document.Quote(n.Text())+" may not match what you mean", hint)
	}
	return n.Text()
}

// grantedTool refuses braces, since Claude Code is given these rules too, and has none.
func (d decoder) grantedTool(n *node) string {
	if r, _ := toolrule.Parse(d.toolRule(n)); r.Globs() && r.Idle() == "" && len(r.Choices()) > 1 {
		d.fail(n, ": "+document.Quote(n.Text())+" has braces, which only the Policy's rules take", "write a rule for each")
	}
	return n.Text()
}

// staff gives a job with a prompt its Agent, and the caution that goes with one.
func (f *folder) staff(d decoder, j *draft) {
	if !slices.ContainsFunc(j.Phases, Phase.usesModels) {
		j.Permissions.Tools = nil
		if !d.root.Faulty { // or else the prompt may be what is faulty
			d.onlyWith(d.root, "a prompt", "models", "routing", "execution", "context", "stall_after")
			d.onlyWith(d.root.Get("permissions"), "a prompt", "tools")
		}
		return
	}
	agent := j.agent
	agent.Routes, agent.Policy = f.routes(d), f.policy
	if problems := f.policy.Problems; len(problems) > 0 {
		d.fail(d.root, "the Policy is invalid, so no agent may run", "fix "+problems[0].Error())
	}
	j.Agent = &agent
	j.Workspace.Mode = cmp.Or(j.Workspace.Mode, Isolated)
	if j.Permissions.WriteRoots == nil {
		j.Permissions.WriteRoots = []string{}
	}
}

// routes resolves a job's `models`, or else those of the defaults.
func (f *folder) routes(d decoder) []Route {
	own := d.models()
	models := cmp.Or(own, f.defaults.Get("models"))
	if models == nil {
		d.fail(d.root, `missing key "models"`, "add the routes for its prompt, such as `models: [claude/opus]`, here or in the Settings' defaults")
	}
	return each(models, func(n *node) Route {
		if own == nil {
			return f.route(d, n, d.root, "the models in the Settings' defaults: ")
		}
		return f.route(d, n, n, ": ")
	})
}

// route resolves the route that n spells, and reports any trouble at another node.
func (f *folder) route(d decoder, n, at *node, subject string) Route {
	provider, model, _ := strings.Cut(n.Text(), "/")
	p, defined := f.providers[provider]
	switch {
	case !defined:
		known := slices.Sorted(maps.Keys(f.providers))
		d.fail(at, subject+"there is no Provider named "+document.Quote(provider),
			name.Hint(provider, known, "add a `kind: Provider` recipe of that name, or use one of "+strings.Join(known, ", ")))
	case p.problem != nil:
		d.fail(at, subject+"Provider "+document.Quote(provider)+" is invalid", "fix "+p.problem.Error())
	}
	return Route{p.Provider, model}
}
