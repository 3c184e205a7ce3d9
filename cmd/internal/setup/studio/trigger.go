package studio

import (
	"cmp"
	"slices"

	"github.com/walle/walle/cmd/internal/setup/recipefile"
)

// triggerType returns manual, schedule, after, file, page or webhook.
func (d *Draft) triggerType() string {
	for _, key := range []string{"schedule", "after"} {
		if d.doc.Get(key) != nil {
			return key
		}
	}
	for _, key := range []string{"file", "page", "webhook"} {
		if d.doc.Get("trigger", key) != nil {
			return key
		}
	}
	return "manual"
}

// targetKey names what a file or page trigger watches.
func targetKey(kind string) string {
	if kind == "page" {
		return "url"
	}
	return "path"
}

func (d *Draft) triggerFields() map[string]field {
	kind := d.triggerType()
	all := map[string]field{
		"trigger": {value: kind}, "schedule": d.field("schedule"), "timezone": d.field("timezone"), "after": d.field("after"),
		"secret_env": d.field("trigger", "webhook", "secret_env"), "watch_every": d.field("trigger", "page", "every"),
		"watch": {}, "watch_for": {value: "exists"}, "watch_text": {},
	}
	if kind != "file" && kind != "page" {
		return all
	}
	all["watch"] = d.field(d.short(targetKey(kind), "trigger", kind)...)
	if t := d.Job.Trigger; t != nil && t.Webhook == nil && cmp.Or(t.File, t.Page).Changed {
		all["watch_for"] = field{value: "changed"}
	}
	for _, key := range []string{"contains", "regex"} {
		if d.doc.Get("trigger", kind, key) != nil {
			all["watch_for"], all["watch_text"] = field{value: key}, d.field("trigger", kind, key)
		}
	}
	return all
}

func (c *change) trigger() {
	kind, replaced := c.changed("trigger")
	if !replaced {
		c.refuseOtherTriggers(kind)
	}
	switch {
	case replaced:
		c.replaceTrigger(kind)
	case kind == "schedule" || kind == "after":
		if value, ok := c.changed(kind); ok {
			c.edit(kind, recipefile.Set(value, kind))
		}
	case kind == "webhook":
		c.webhook()
	case kind != "manual":
		c.watch(kind)
	}
	if value, ok := c.changed("timezone"); ok && kind == "schedule" {
		c.edit("timezone", optional(value, "timezone").After("schedule"))
	}
}

// refuseOtherTriggers keeps a change that would have no effect from being taken for saved.
func (c *change) refuseOtherTriggers(kind string) {
	for _, part := range [][]string{
		{"schedule", "schedule"}, {"after", "after"}, {"secret_env", "webhook"}, {"watch_every", "page"},
		{"watch", "file", "page"}, {"watch_for", "file", "page"}, {"watch_text", "file", "page"},
	} {
		name, owners := part[0], part[1:]
		if value, asked := c.asked[name]; asked && value != c.form.Fields[name] && !slices.Contains(owners, kind) {
			c.refuse(name, name+" is no part of a "+kind+" trigger", "change `trigger` to "+owners[0]+" as well")
		}
	}
}

// replaceTrigger writes another type from the asked values alone, where the old one
// stood. Nothing of the old one is left, the keys that tune a schedule included.
func (c *change) replaceTrigger(kind string) {
	key, value := "trigger", any(nil)
	switch kind {
	case "manual":
		key = ""
	case "schedule", "after":
		key, value = kind, c.asked[kind]
	case "webhook":
		value = recipefile.Map{{Key: kind, Value: recipefile.Inline{Value: c.given("secret_env", "secret_env")}}}
	case "file", "page":
		watch := slices.Concat(recipefile.Map{{Key: targetKey(kind), Value: c.asked["watch"]}}, c.predicate(c.asked["watch_for"], c.asked["watch_text"]))
		if kind == "page" {
			watch = append(watch, c.given("watch_every", "every")...)
		}
		value = recipefile.Map{{Key: kind, Value: watch}}
	default:
		c.refuse("trigger", kind+" is not a type of trigger", "use manual, schedule, after, file, page or webhook")
		return
	}
	var edits []recipefile.Edit
	place, old := "description", []string{"schedule", "after", "trigger"}
	if c.form.Fields["trigger"] == "schedule" {
		old = append(old, "timezone", "jitter", "catch_up")
	}
	for _, other := range slices.Backward(old) {
		if other != key && c.doc.Get(other) != nil {
			place, edits = other, append(edits, recipefile.Remove(other))
		}
	}
	if key != "" {
		edits = slices.Insert(edits, 0, recipefile.Set(value, key).After(place))
	}
	c.edit("trigger", edits...)
}

// given returns a field as a key of its own, unless it is empty.
func (c *change) given(name, key string) recipefile.Map {
	if c.asked[name] == "" {
		return nil
	}
	return recipefile.Map{{Key: key, Value: c.asked[name]}}
}

func (c *change) predicate(test, text string) recipefile.Map {
	switch test {
	case "", "exists":
	case "changed":
		return recipefile.Map{{Key: test, Value: true}}
	case "contains", "regex":
		return recipefile.Map{{Key: test, Value: text}}
	default:
		c.refuse("watch_for", test+" is not something to watch for", "use exists, changed, contains or regex")
	}
	return nil
}

func (c *change) webhook() {
	value, ok := c.changed("secret_env")
	if !ok {
		return
	}
	if !c.doc.Get("trigger", "webhook").Is(recipefile.Mapping) {
		c.edit("secret_env", recipefile.Set(recipefile.Map{}, "trigger", "webhook"))
	}
	c.edit("secret_env", optional(value, "trigger", "webhook", "secret_env"))
}

func (c *change) watch(kind string) {
	if value, ok := c.changed("watch"); ok {
		c.edit("watch", recipefile.Set(value, c.short(targetKey(kind), "trigger", kind)...))
	}
	if value, ok := c.changed("watch_every"); ok && kind == "page" {
		c.expand("watch_every", "url", "trigger", kind)
		c.edit("watch_every", optional(value, "trigger", kind, "every"))
	}
	test, newTest := c.changed("watch_for")
	text, newText := c.changed("watch_text")
	if !newTest && !newText {
		return
	}
	if why := c.form.Locked["watch_text"]; why != "" {
		c.refuse("watch_for", "what is watched for cannot be changed here: "+why, "edit the file")
		return
	}
	c.expand("watch_for", targetKey(kind), "trigger", kind)
	var edits []recipefile.Edit
	for _, f := range c.predicate(test, text) {
		edits = append(edits, recipefile.Set(f.Value, "trigger", kind, f.Key))
	}
	for _, other := range []string{"exists", "changed", "contains", "regex"} {
		if newTest && other != test {
			edits = append(edits, recipefile.Remove("trigger", kind, other))
		}
	}
	c.edit("watch_for", edits...)
}
