package studio

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/setup/recipefile"
)

// A change is a form's new values on their way into a Draft.
type change struct {
	*Draft
	form     Form
	asked    map[string]string
	problems []Problem
}

func (c *change) apply() {
	for _, name := range slices.Sorted(maps.Keys(c.asked)) {
		if _, known := c.form.Fields[name]; !known {
			c.refuse(name, "the recipe has no field "+name, "its fields are "+strings.Join(slices.Sorted(maps.Keys(c.form.Fields)), ", "))
		}
	}
	c.text("description", "description")
	c.text("timeout", "timeout")
	c.text("if_interrupted", "if_interrupted")
	if value, ok := c.changed("enabled"); ok {
		c.edit("enabled", recipefile.Set(typed(value), "enabled"))
	}
	for _, t := range c.form.Tasks {
		if value, ok := c.changed(t.Field); ok {
			if strings.HasSuffix(c.form.Fields[t.Field], "\n") && value != "" { // so that `|` does not become `|-`
				value = strings.TrimSuffix(value, "\n") + "\n"
			}
			c.edit(t.Field, recipefile.Set(value, strings.Split(t.Field, ".")...))
		}
	}
	c.models()
	c.trigger()
	c.workspace()
	c.budget()
}

// changed returns a field's new value. One that comes back as it was shown is no
// change, and so a mask never takes the place of its secret.
func (c *change) changed(name string) (string, bool) {
	value, asked := c.asked[name]
	shown, known := c.form.Fields[name]
	if !asked || !known || value == shown {
		return shown, false
	}
	if why := c.form.Locked[name]; why != "" {
		c.refuse(name, name+" cannot be changed here: "+why, "edit the file")
		return shown, false
	}
	return value, true
}

func (c *change) refuse(name, message, hint string) {
	c.problems = append(c.problems, Problem{Field: &name, File: c.File.Path, Message: message, Hint: hint})
}

func (c *change) edit(name string, edits ...recipefile.Edit) {
	if err := c.doc.Overlay(edits...); err != nil {
		message, hint := words.SplitHint(err)
		c.refuse(name, message, hint)
	}
}

// text changes a key that may be left out.
func (c *change) text(name string, path ...string) {
	if value, ok := c.changed(name); ok {
		c.edit(name, optional(value, path...))
	}
}

func optional(value string, path ...string) recipefile.Edit {
	if strings.TrimSpace(value) == "" {
		return recipefile.Remove(path...)
	}
	return recipefile.Set(value, path...)
}

// expand turns a short form into the mapping that it stands for, so that it can take more keys.
func (c *change) expand(name, key string, path ...string) {
	if v := c.doc.Get(path...); v.Is(recipefile.Scalar) {
		c.edit(name, recipefile.Set(recipefile.Inline{Value: recipefile.Map{{Key: key, Value: v}}}, path...))
	}
}

func (c *change) models() {
	value, ok := c.changed("models")
	if !ok {
		return
	}
	routes := strings.FieldsFunc(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	old := c.doc.Get("models")
	switch {
	case len(routes) == 0:
		c.edit("models", recipefile.Remove("models"))
	case !old.Is(recipefile.List):
		c.edit("models", recipefile.Set(recipefile.Inline{Value: routes}, "models"))
	default:
		c.edit("models", itemEdits(old.Children, routes, "models")...)
	}
}

// itemEdits changes a list item by item, so that those that stay keep their comments.
func itemEdits(old []*recipefile.Value, items []string, key string) (edits []recipefile.Edit) {
	if len(old) > len(items) {
		for i, item := range slices.Backward(old) {
			if len(old) > len(items) && !slices.Contains(items, item.Text()) {
				edits, old = append(edits, recipefile.Remove(key, item.Key)), slices.Delete(slices.Clone(old), i, i+1)
			}
		}
	}
	if len(old) > len(items) { // it repeats an item
		return []recipefile.Edit{recipefile.Set(items, key)}
	}
	for i, item := range items {
		if i < len(old) {
			edits = append(edits, recipefile.Set(item, key, strconv.Itoa(i)))
		} else {
			edits = append(edits, recipefile.Append(item, key))
		}
	}
	return edits
}

// workspace writes a mode only when a person picks one, since the mode is authority.
func (c *change) workspace() {
	mode, picked := c.changed("workspace")
	switch {
	case picked && mode == "":
		c.edit("workspace", recipefile.Remove("workspace"))
	case picked:
		c.edit("workspace", recipefile.Set(mode, c.short("mode", "workspace")...))
	}
	for _, key := range []string{"path", "ref"} {
		name := "workspace_" + key
		if picked && mode != "worktree" {
			c.edit(name, recipefile.Remove("workspace", key))
		} else if value, ok := c.changed(name); ok {
			c.expand(name, "mode", "workspace")
			c.edit(name, optional(value, "workspace", key))
		}
	}
}
