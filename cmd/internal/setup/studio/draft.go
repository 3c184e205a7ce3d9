// Package studio turns a form into edits of a recipe, and finds what is wrong with the
// result in its real folder. It must not show a secret, touch a key that was not
// changed, or write: saving is its caller's step.
package studio

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/spec"
)

const maxName = 64

// A Draft is one job's recipe, in memory.
type Draft struct {
	File *recipefile.File
	Job  *spec.Job // as the file was opened

	set     *spec.Set // with the file as it was opened
	doc     *recipefile.Document
	masker  *mask.Masker
	badName *Problem
}

// A Problem is a reason not to save.
type Problem struct {
	Field   *string `json:"field"` // of the form
	File    string  `json:"file"`
	Line    *int    `json:"line"` // null if it is not in the text
	Message string  `json:"message"`
	Hint    string  `json:"hint"`
}

// A Preview is a recipe as it would be saved, with secrets masked.
type Preview struct {
	YAML     string          `json:"yaml"`
	Line     int             `json:"line"` // where in its file that starts
	JSON     json.RawMessage `json:"json"`
	Problems []Problem       `json:"problems"`
}

// Open reads the recipe of one of a folder's jobs.
func Open(set *spec.Set, j *spec.Job) (*Draft, error) {
	if j.Pack != "" {
		return nil, fmt.Errorf("%s is in a pack, whose bytes are pinned\n  hint: copy its recipe into your own folder, and edit that", j.Name)
	}
	f, err := recipefile.Open(set.Dir, j.File)
	if err != nil {
		return nil, err
	}
	return draftOf(set, f, j.Name)
}

// Start begins a new job. A name that cannot be used is a Problem of each Preview.
func Start(set *spec.Set, t Template, name string) (*Draft, error) {
	badName := checkName(set, name)
	if badName != nil {
		for name = "new-job"; checkName(set, name) != nil && len(name) < maxName; {
			name += "-2"
		}
	}
	f, err := t.file(filepath.Join(set.Dir, name+".yaml"))
	if err != nil {
		return nil, err
	}
	d, err := draftOf(set, f, name)
	if err == nil {
		d.badName = badName
	}
	return d, err
}

// draftOf finds the job in the very text that will be edited, which may be newer than set.
func draftOf(set *spec.Set, f *recipefile.File, name string) (*Draft, error) {
	set = set.With(f.Path, f.Text())
	j := set.Job(name)
	if j == nil || j.File != f.Path {
		return nil, fmt.Errorf("%s does not define the job %s\n  hint: `walle status` lists the jobs", f.Path, name)
	}
	doc, err := f.At(j.Line)
	if err != nil {
		return nil, err
	}
	return &Draft{File: f, Job: j, set: set, doc: doc, masker: maskerOf(doc, j, set.Settings)}, nil
}

// checkName allows only a name that is also a file that the loader reads, directly in the folder.
func checkName(set *spec.Set, name string) *Problem {
	refuse := func(message, hint string) *Problem {
		return &Problem{Field: new("name"), File: set.Dir, Message: message, Hint: hint}
	}
	const first = "abcdefghijklmnopqrstuvwxyz0123456789"
	switch {
	case name == "":
		return refuse("the job needs a name", "give one such as nightly-report")
	case len(name) > maxName || !strings.Contains(first, name[:1]) || strings.Trim(name, first+"-_") != "":
		return refuse("that is not a name", fmt.Sprintf("use up to %d lower-case letters, digits, - and _, starting with a letter or digit", maxName))
	case set.Job(name) != nil || slices.ContainsFunc(set.Sources, func(s spec.Source) bool { return slices.Contains(s.Jobs, name) }):
		return refuse("there is already a job named "+name, "choose another name")
	}
	if disk.Exists(filepath.Join(set.Dir, name+".yaml")) {
		return refuse("there is already a file named "+name+".yaml", "choose another name")
	}
	return nil
}

// Apply overlays the fields that differ from the Form's, once. It returns the job that
// saving would give, which is nil if there are problems.
func (d *Draft) Apply(changes map[string]string) (Preview, *spec.Job) {
	c := change{Draft: d, form: d.Form(), asked: changes}
	if d.badName != nil {
		c.problems = append(c.problems, *d.badName)
	}
	opened, after := d.File.Text(), d.set
	if c.apply(); d.File.Text() != opened {
		after = d.set.With(d.File.Path, d.File.Text())
	}
	j := after.Job(d.Job.Name)
	var own []spec.Problem
	if j != nil {
		own = j.Problems
	}
	fields := d.fields()
	for _, p := range brought(d.set, after, own) {
		c.problems = append(c.problems, Problem{d.fieldOf(p, fields), p.File, &p.Line, p.Message, p.Hint})
	}
	if len(c.problems) > 0 {
		j = nil
	}
	return preview(d.doc, maskerOf(d.doc, d.Job, d.set.Settings), c.problems), j
}

// brought returns a recipe's own problems, and those that it would give to others.
func brought(before, after *spec.Set, own []spec.Problem) []spec.Problem {
	all := slices.Clone(own)
	for _, p := range after.Problems {
		old := slices.ContainsFunc(before.Problems, func(q spec.Problem) bool { return q.File == p.File && q.Message == p.Message })
		if !old && !slices.Contains(all, p) {
			all = append(all, p)
		}
	}
	return all
}

// fieldOf finds the field on a problem's line. Where several share it, the message opens with the key.
func (d *Draft) fieldOf(p spec.Problem, fields map[string]field) *string {
	var found []string
	subject, _, _ := strings.Cut(p.Message, " ")
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		path := fields[name].path
		if p.File != d.File.Path || len(path) == 0 || d.doc.Get(path...) == nil || d.doc.Line(path...) != p.Line {
			continue
		}
		if strings.HasSuffix(strings.TrimRight(subject, ":[]0123456789"), path[len(path)-1]) {
			return &name
		}
		if strings.HasPrefix(subject, path[0]) {
			found = append(found, name)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return &found[0]
}
