package view

import (
	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
)

// A Policy is the rules of the approval gate. One with problems approves nothing.
type Policy struct {
	File      *string        `json:"file"`
	Problems  []spec.Problem `json:"problems"`
	Default   gate.Verdict   `json:"default"` // for what no rule allows
	Allow     []string       `json:"allow"`
	Ask       []string       `json:"ask"`
	Deny      []string       `json:"deny"`
	Blocklist Blocklist      `json:"blocklist"`
	Verifier  []string       `json:"verifier"` // its routes, or the word command
	Rescue    []string       `json:"rescue"`
}

// PolicyOf returns the Policy in force.
func PolicyOf(s *site.Site) Policy {
	p := s.Set.Policy
	blocklist, _ := BlocklistOf(s) // its error is the Policy's problems
	v := Policy{
		File: Maybe(p.File), Problems: List(p.Problems), Default: gate.Approve, Allow: List(p.Allow), Ask: List(p.Ask), Deny: List(p.Deny),
		Blocklist: blocklist, Verifier: routeNames(p.Verifier.Routes), Rescue: routeNames(p.Rescue),
	}
	if p.Escalate {
		v.Default = gate.Escalate
	}
	if !p.Verifier.Command.IsZero() {
		v.Verifier = []string{"command"} // its text may hold a secret
	}
	return v
}

func routeNames(routes []spec.Route) []string {
	names := []string{}
	for _, r := range routes {
		names = append(names, r.String())
	}
	return names
}
