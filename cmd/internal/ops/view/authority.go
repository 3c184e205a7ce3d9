package view

import (
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/confine"
	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/model/authority"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
)

// A Proposal is what a person is asked to accept of one job.
type Proposal struct {
	Name     string             `json:"name"`
	Accepted bool               `json:"accepted"` // as it now stands
	Digest   string             `json:"digest"`
	Terms    []Term             `json:"terms"`
	Changes  []authority.Change `json:"changes"` // empty if it was never accepted
	Notes    []string           `json:"notes"`

	Job    *spec.Job        `json:"-"`
	Frozen []authority.Term `json:"-"`
}

// A Term is one line of a Proposal.
type Term struct {
	Section string `json:"section"`
	Name    string `json:"name"`
	Value   string `json:"value"`
}

// ProposalFor is ProposalOf for the job of a name, if it is one that needs acceptance.
func ProposalFor(s *site.Site, name string) (Proposal, error) {
	j, err := s.Job(anyInstance(s, name)) // one acceptance holds for all
	if err != nil {
		return Proposal{}, err
	}
	if !j.RequireAcceptance {
		return Proposal{}, site.Usagef("%s runs without acceptance\n  hint: to freeze it, add `require_acceptance: true` to %s", name, j.File)
	}
	return ProposalOf(s, j), nil
}

// ProposalOf returns a job's terms, and how they differ from those last accepted.
func ProposalOf(s *site.Site, j *spec.Job) Proposal {
	terms := inspect.Terms(j, s.Set.Settings)
	name, _ := job.SplitInstance(j.Name)
	p := Proposal{Name: name, Digest: authority.Accept(terms, s.Clock.Now()).Digest, Changes: []authority.Change{}, Notes: notes(j), Job: j, Frozen: terms}
	for _, t := range terms {
		p.Terms = append(p.Terms, Term{t.Section, t.Name, t.Shown})
	}
	if was, err := s.Acceptance(j.Name); err == nil && was.Digest != "" { // one that cannot be read is accepted afresh
		p.Changes = List(was.Changes(terms))
		p.Accepted = len(p.Changes) == 0
	}
	if slices.ContainsFunc(p.Changes, func(c authority.Change) bool { return c.Section == "files" }) {
		p.Notes = append(p.Notes, "walle keeps only a digest of each file: read what changed in them with git.")
	}
	if j.Pack != "" {
		p.Notes = append(p.Notes, packNote(s, j))
	}
	names, _ := s.Names()
	for _, name := range names {
		if s.Set.Job(name) != nil {
			continue
		}
		if r, _ := s.Record(name); r.Hold != nil {
			p.Notes = append(p.Notes, "The job "+name+" is held, and its recipe is gone. If this is that job renamed, reconcile it first, or its work may run twice.")
		}
	}
	return p
}

func notes(j *spec.Job) []string {
	var notes []string
	switch enforced, why := confine.Enforced(); {
	case j.Permissions.WriteRoots == nil:
		notes = append(notes, "It is unconfined: it can write wherever you can. Set permissions.write_roots to confine it.")
	case enforced:
		notes = append(notes, "It can write only in its write_roots, its workspace and its own temp folder, and sudo will fail.")
	default:
		notes = append(notes, "Its write_roots are "+notEnforced+": "+why+".")
	}
	if routes := Unpriced(j); len(routes) > 0 {
		notes = append(notes, "Its max_cost_usd cannot be enforced where the cost is unknown ("+strings.Join(routes, ", ")+"): give the Provider `prices`.")
	}
	if slices.ContainsFunc(j.Phases, func(p spec.Phase) bool { return p.Prompt != "" && len(p.Proof) == 0 }) {
		notes = append(notes, "It has a prompt with no proof, so the model's word will have to do.")
	}
	for _, r := range Or(j.Agent).Routes {
		if r.Provider.Type == spec.AnthropicAPI || r.Provider.Type == spec.OpenAIAPI {
			notes = append(notes, r.String()+" has no tools: it can answer, but do nothing.")
		}
	}
	if len(j.Permissions.Network) > 0 {
		notes = append(notes, "Its network list is "+notEnforced+".")
	}
	if j.Workspace.Mode == spec.Worktree {
		notes = append(notes, "The files of its worktree are whatever "+j.Workspace.Ref+" holds at each run; they are not frozen.")
	}
	if !j.Enabled {
		notes = append(notes, "Its recipe says `enabled: false`, so ticks leave it alone until that is taken out.")
	}
	return notes
}

// declared is the enforcement of a grant that nothing holds a job to, and notEnforced is that in words.
const (
	declared    = "declared"
	notEnforced = declared + ", not enforced"
)

// Permissions is the authority of every job, by target.
type Permissions struct {
	Grants []Grant `json:"permissions"`
	Packs  []Pack  `json:"packs"`
}

// A Grant is one job's authority over one target.
type Grant struct {
	Job         string `json:"job"`
	Surface     string `json:"surface"` // write, tool, network or trigger
	Target      string `json:"target"`
	Enforcement string `json:"enforcement"` // enforced, declared or unconfined
	Acceptance  string `json:"acceptance"`  // accepted, unaccepted or not_required
}

// Held says in words how far the job is held to the grant.
func (g Grant) Held() string {
	if g.Enforcement == declared {
		return notEnforced
	}
	return g.Enforcement
}

// PermissionsOf lists what each valid job may touch.
func PermissionsOf(s *site.Site) Permissions {
	s, _ = s.Preloaded()   // what cannot be read is not accepted
	packs, _ := PacksOf(s) // a pack whose signer cannot be judged says so
	v := Permissions{Grants: []Grant{}, Packs: packs.Packs}
	confined := declared
	if enforced, _ := confine.Enforced(); enforced {
		confined = "enforced"
	}
	for _, j := range s.Set.Jobs {
		if len(j.Problems) > 0 {
			continue
		}
		acceptance := "not_required"
		if j.RequireAcceptance {
			if acceptance = "unaccepted"; ProposalOf(s, j).Accepted {
				acceptance = "accepted"
			}
		}
		grant := func(surface, enforcement string, targets ...string) {
			for _, target := range targets {
				v.Grants = append(v.Grants, Grant{j.Name, surface, target, enforcement, acceptance})
			}
		}
		if roots := j.Permissions.WriteRoots; roots == nil {
			grant("write", "unconfined", "anywhere")
		} else {
			grant("write", confined, append(slices.Clone(roots), workspaceTarget(j))...)
		}
		if j.Agent != nil && j.Permissions.Tools == nil {
			grant("tool", "unconfined", "any")
		}
		grant("tool", "enforced", j.Permissions.Tools...)
		grant("network", declared, j.Permissions.Network...)
		if j.Trigger != nil && j.Trigger.Webhook != nil {
			target := "webhook"
			if j.Trigger.Webhook.SecretEnv != "" {
				target += " at POST /hooks/" + j.Name
			}
			grant("trigger", "enforced", target)
		}
	}
	return v
}

func workspaceTarget(j *spec.Job) string {
	if j.Workspace.Mode == spec.Current {
		return j.Dir
	}
	if j.Workspace.Mode == spec.Isolated && j.Workspace.Path != "" {
		return "its copy of " + j.Workspace.Path
	}
	return strings.TrimSuffix("its "+string(j.Workspace.Mode)+" workspace of "+j.Workspace.Path, " of ")
}
