package studio

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/walle/walle/cmd/internal/setup/recipefile"
)

// A Form is the part of a recipe that Studio shows. Every value is text, and an empty
// one stands for a key that is left out.
type Form struct {
	Fields map[string]string `json:"fields"`
	Locked map[string]string `json:"locked"` // why a field can be changed only in the file
	Tasks  []Task            `json:"tasks"`
}

// A Task is the work of one phase.
type Task struct {
	Field string  `json:"field"` // such as run, or phases.1.prompt
	Kind  string  `json:"kind"`  // run, prompt or fix
	Phase *string `json:"phase"` // its name
}

// A field is a value of the form, and where in the recipe it is.
type field struct {
	path   []string
	value  string
	locked string
}

// Form returns the form of the recipe as it stands.
func (d *Draft) Form() Form {
	form := Form{make(map[string]string), make(map[string]string), d.tasks()}
	for name, f := range d.fields() {
		if form.Fields[name] = d.masker.String(f.value); form.Fields[name] != f.value {
			f.locked = "it holds a secret"
		}
		if f.locked != "" {
			form.Locked[name] = f.locked
		}
	}
	return form
}

func (d *Draft) fields() map[string]field {
	all := map[string]field{
		"description":    d.field("description"),
		"if_interrupted": d.field("if_interrupted"),
		"enabled":        {path: []string{"enabled"}, value: strconv.FormatBool(d.Job.Enabled)},
	}
	maps.Copy(all, d.triggerFields())
	for _, t := range d.tasks() {
		all[t.Field] = d.field(strings.Split(t.Field, ".")...)
	}
	if d.Job.Agent != nil || d.doc.Get("models") != nil {
		all["models"] = field{path: []string{"models"}, value: strings.Join(texts(d.doc.Get("models")), ", ")}
	}
	if d.Job.Budget == nil {
		all["timeout"] = d.field("timeout")
		return all
	}
	mode := d.field(d.short("mode", "workspace")...)
	mode.value = strings.ToLower(mode.value)
	all["workspace"], all["workspace_path"], all["workspace_ref"] = mode, d.field("workspace", "path"), d.field("workspace", "ref")
	maps.Copy(all, d.budgetFields())
	return all
}

// field shows, and locks, what is more than one piece of text.
func (d *Draft) field(path ...string) field {
	v := d.doc.Get(path...)
	switch {
	case v.Is(recipefile.List):
		return field{path, string(v.JSON(d.masker.String)), "it is a list"}
	case v.Is(recipefile.Mapping):
		return field{path, v.Get("verify").Text(), "it has keys of its own"}
	}
	return field{path: path, value: v.Text()}
}

// short returns the path of a key whose value may also stand for its whole mapping,
// as `workspace: isolated` does for `mode`.
func (d *Draft) short(key string, path ...string) []string {
	if d.doc.Get(path...).Is(recipefile.Mapping) {
		return append(slices.Clip(path), key)
	}
	return path
}

func (d *Draft) tasks() []Task {
	all := []Task{}
	add := func(phase *recipefile.Value, prefix string, name *string) {
		for _, kind := range []string{"run", "prompt", "fix"} {
			if phase.Get(kind) != nil {
				all = append(all, Task{prefix + kind, kind, name})
			}
		}
	}
	add(d.doc.Get(), "", nil)
	for i, phase := range d.doc.Get("phases").Items() {
		add(phase, "phases."+strconv.Itoa(i)+".", new(cmp.Or(phase.Get("name").Text(), strconv.Itoa(i+1))))
	}
	return all
}

func texts(v *recipefile.Value) []string {
	all := []string{}
	for _, item := range v.Items() {
		all = append(all, item.Text())
	}
	return all
}
