package studio

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/spec"
)

// A PolicyDraft is the folder's Policy, in memory.
type PolicyDraft struct {
	File *recipefile.File

	set    *spec.Set
	doc    *recipefile.Document
	masker *mask.Masker
}

// A PolicyForm is the part of a Policy that can be edited, as it is written, valid or not.
type PolicyForm struct {
	Default string              `json:"default"` // approve or escalate
	Lists   map[string][]string `json:"lists"`
}

// A RuleChange puts a rule on one of a Policy's lists, or takes it off.
type RuleChange struct {
	List   string `json:"list"`
	Rule   string `json:"rule"`
	Remove bool   `json:"remove"`
}

func policyLists() []string {
	return []string{"deny", "ask", "allow", "blocklist.add", "blocklist.remove"}
}

// OpenPolicy reads the folder's Policy, or begins policy.yaml if it has none.
func OpenPolicy(set *spec.Set) (*PolicyDraft, error) {
	f, err := policyFile(set)
	if err != nil {
		return nil, err
	}
	doc, err := f.OfKind("Policy")
	if err != nil {
		return nil, err
	}
	return &PolicyDraft{f, set, doc, maskerOf(doc, &spec.Job{}, set.Settings)}, nil
}

func policyFile(set *spec.Set) (*recipefile.File, error) {
	if set.Policy.File != "" {
		return recipefile.Open(set.Dir, set.Policy.File)
	}
	path := filepath.Join(set.Dir, "policy.yaml")
	if disk.Exists(path) {
		return nil, fmt.Errorf("%s exists, and holds no Policy\n  hint: rename it, or give it a recipe with `kind: Policy`", path)
	}
	return recipefile.New(path, "kind: Policy\n"), nil
}

// Form returns the Policy as it stands.
func (d *PolicyDraft) Form() PolicyForm {
	form := PolicyForm{"approve", make(map[string][]string)}
	if text := d.doc.Get("default").Text(); text != "" && text != "allow" {
		form.Default = text
	}
	for _, list := range policyLists() {
		form.Lists[list] = d.rules(list)
	}
	return form
}

func (d *PolicyDraft) rules(list string) []string {
	rules := texts(d.doc.Get(strings.Split(list, ".")...))
	for i, rule := range rules {
		rules[i] = d.masker.String(rule)
	}
	return rules
}

// Apply makes the changes, once. An empty default leaves that as it is.
func (d *PolicyDraft) Apply(otherwise string, changes []RuleChange) Preview {
	var problems []Problem
	note := func(field string, err error) {
		if err != nil {
			message, hint := words.SplitHint(err)
			problems = append(problems, Problem{Field: &field, File: d.File.Path, Message: message, Hint: hint})
		}
	}
	if otherwise != "" && otherwise != d.Form().Default {
		note("default", d.doc.Overlay(recipefile.Set(otherwise, "default").After("kind")))
	}
	for _, c := range changes {
		note(c.List, d.change(c))
	}
	// A Policy's problems make every agent job invalid too, which would only repeat them.
	for _, p := range d.set.With(d.File.Path, d.File.Text()).Policy.Problems {
		problems = append(problems, Problem{listOf(p), p.File, &p.Line, p.Message, p.Hint})
	}
	return preview(d.doc, maskerOf(d.doc, &spec.Job{}, d.set.Settings), problems)
}

func (d *PolicyDraft) change(c RuleChange) error {
	if !slices.Contains(policyLists(), c.List) {
		return fmt.Errorf("a Policy has no list %q\n  hint: use one of %s", c.List, strings.Join(policyLists(), ", "))
	}
	path := strings.Split(c.List, ".")
	old, rules := d.doc.Get(path...), d.rules(c.List)
	switch lone := old.Is(recipefile.Scalar); {
	case slices.Contains(rules, c.Rule) != c.Remove:
		return nil
	case lone && c.Remove:
		return d.doc.Overlay(recipefile.Set([]string{}, path...))
	case lone:
		return d.doc.Overlay(recipefile.Set(recipefile.Inline{Value: []any{old, c.Rule}}, path...))
	case !c.Remove:
		return d.doc.Overlay(recipefile.Append(c.Rule, path...))
	}
	var edits []recipefile.Edit
	for i, item := range slices.Backward(old.Items()) {
		if rules[i] == c.Rule {
			edits = append(edits, recipefile.Remove(append(slices.Clip(path), item.Key)...))
		}
	}
	return d.doc.Overlay(edits...)
}

func listOf(p spec.Problem) *string {
	for _, field := range append(policyLists(), "default") {
		if strings.HasPrefix(p.Message, field) {
			return &field
		}
	}
	return nil
}
