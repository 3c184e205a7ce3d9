package spec

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/schemas"
	"github.com/walle/walle/spec/internal/document"
	"github.com/walle/walle/spec/internal/schema"
)

const (
	kindSkill      = "Skill"
	kindAutomation = "Automation"
	kindBudget     = "Budget"
	kindProvider   = "Provider"
	kindPolicy     = "Policy"
	kindSettings   = "Settings"
	kindUnknown    = "" // what an unreadable folder holds
)

// maxProblems keeps a file that was never meant as a recipe from flooding a report.
const maxProblems = 20

// A recipe is one document on its way to being a Job, a Budget, a Provider, a Policy or Settings.
type recipe struct {
	file       string
	pack       string // the folder of the pack that it is in
	root       *document.Node
	kind, name string
	problems   []Problem
	job        *Job

	unread  bool // its keys were not checked, and serve only to guess kind and name
	obscure bool // it is invalid, and nothing in it shows its kind
	guessed bool // it is invalid, and its author may have meant another name
}

func newRecipe(file string, doc document.Document) *recipe {
	r := &recipe{file: file, root: doc.Root, unread: doc.Broken}
	r.report(doc.Faults...)
	r.findKind()
	if !r.unread {
		r.report(schema.Check(r.kind, r.root)...)
	}
	r.findName()
	return r
}

func (r *recipe) isJob() bool { return r.kind == kindSkill || r.kind == kindAutomation }

func (r *recipe) place() string { return fmt.Sprintf("%s:%d", r.file, r.root.Line) }

func (r *recipe) report(faults ...document.Fault) {
	for _, f := range faults {
		p := Problem{File: r.file, Line: f.Line, Message: f.Message, Hint: f.Hint}
		if len(r.problems) < maxProblems && !slices.Contains(r.problems, p) {
			r.problems = append(r.problems, p)
		}
	}
}

func (r *recipe) findKind() {
	stated := r.root.Get("kind")
	for _, kind := range schemas.Kinds() {
		if strings.EqualFold(stated.Text(), kind) {
			r.kind = kind
			return
		}
	}
	evident := cmp.Or(name.Nearest(stated.Text(), schemas.Kinds()), kindByKeys(r.root))
	r.kind, r.obscure = cmp.Or(evident, kindSkill), evident == ""
	switch {
	case r.unread:
	case stated != nil:
		r.unread = true
		r.report(stated.Fault("unknown kind "+document.Quote(stated.Text()),
			name.Hint(stated.Text(), schemas.Kinds(), "the kinds are "+strings.Join(schemas.Kinds(), ", "))))
	case !r.isJob():
		r.unread = true
		r.report(r.root.Fault(`missing key "kind"`, "these look like the keys of `kind: "+r.kind+"`; add that line"))
	}
}

// kindByKeys returns the kind that a document's keys point to, or "".
func kindByKeys(root *document.Node) string {
	if root.Get("run") != nil || root.Get("schedule") != nil || root.Get("phases") != nil || root.Get("prompt") != nil {
		return kindSkill
	}
	for _, entry := range root.Entries() {
		owner := schema.Owner(entry.Key)
		// A lone `command` is more often a job's `run`.
		if owner == kindSettings || owner == kindBudget || owner == kindPolicy || owner == kindProvider && entry.Key != "command" {
			return owner
		}
	}
	return ""
}

func (r *recipe) findName() {
	stated := r.root.Get("name")
	base := filepath.Base(r.file)
	r.name = cmp.Or(name.Fold(stated.Text()), name.Fold(strings.TrimSuffix(base, filepath.Ext(base))))
	if r.name == "" {
		r.name = "unnamed"
		if r.kind != kindSettings && r.kind != kindPolicy && !r.root.Faulty {
			r.report(r.root.Fault("the file's name has no letters or digits to make a name from", "add a line such as `name: backup`"))
		}
	}
	r.guessed = r.unread || r.root.Faulty && !name.Valid(stated.Text())
}
