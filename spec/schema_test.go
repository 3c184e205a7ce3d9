package spec

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/walle/walle/schemas"
)

// A shape is the part of a JSON Schema that these tests follow.
type shape struct {
	Properties           map[string]shape
	Items                *shape
	AdditionalProperties json.RawMessage
	Default              any
}

func shapeOf(t *testing.T, kind string) (s shape) {
	t.Helper()
	source, _ := schemas.Recipe(kind)
	must(t, json.Unmarshal(source, &s))
	return s
}

// defaults spells out every default, but for those that would switch a feature on.
func (s shape) defaults() map[string]any {
	doc := make(map[string]any)
	for key, below := range s.Properties {
		if below.Default != nil {
			doc[key] = below.Default
		} else if nested := below.defaults(); len(nested) > 0 && !slices.Contains([]string{"trigger", "crystalium", "workspace", "defaults", "fix", "fleet", "verifier"}, key) {
			doc[key] = nested
		}
	}
	return doc
}

func TestStatedDefaultsAreTheRealOnes(t *testing.T) {
	for _, kind := range schemas.Kinds() {
		s, bare, user := shapeOf(t, kind), map[string]any{"kind": kind}, automation
		switch kind {
		case "Skill":
			bare["run"] = "x"
		case "Automation":
			bare["prompt"], bare["models"] = "x", "claude/x"
		case "Budget":
			user += "budget: recipe"
		case "Provider":
			bare["type"] = "codex-cli"
		case "Policy":
			s.Properties["verifier"] = shape{} // its timeout means nothing alone
		}
		full := s.defaults()
		maps.Copy(full, bare)

		var loaded []string
		for _, doc := range []map[string]any{bare, full} {
			text, err := json.Marshal(doc)
			must(t, err)
			set := files{"recipe.yaml": string(text), "user.yaml": user}.load(t)
			equal(t, report(set), "")
			text, err = json.Marshal(set)
			must(t, err)
			loaded = append(loaded, strings.ReplaceAll(string(text), set.Dir, ""))
		}
		equal(t, loaded[1], loaded[0])
	}
}

// placements returns each way to put a value at one of the shape's keys, at any depth.
func (s shape) placements(value string) []string {
	if s.Items != nil {
		s = *s.Items
	}
	keys := maps.Clone(s.Properties)
	var other shape
	if json.Unmarshal(s.AdditionalProperties, &other) == nil {
		keys = map[string]shape{"a/~ b": other, "a": other}
	}
	var entries []string
	for key, below := range keys {
		entries = append(entries, key+": "+value)
		for _, inner := range below.placements(value) {
			entries = append(entries, key+": {"+inner+"}")
		}
	}
	return entries
}

func TestAnyValueAtAnyKey(t *testing.T) {
	for _, kind := range schemas.Kinds() {
		s, base := shapeOf(t, kind), "kind: "+kind
		if _, isJob := s.Properties["run"]; isJob {
			base += ", run: x"
		}
		if kind == "Provider" {
			base += ", type: codex-cli"
		}
		var text strings.Builder
		for _, value := range []string{"", "~", "''", "x", "0", "-1", "1e99", "no", "[]", "[~]", "[[]]", "[{}]", "{}", "{x: y}"} {
			for i, entry := range s.placements(value) {
				name := fmt.Sprintf(", name: n%d-%d", text.Len(), i)
				if kind == "Settings" {
					name = ""
				}
				fmt.Fprintf(&text, "---\n{<<: {%s%s}, %s }\n", base, name, entry)
			}
		}
		checkWhole(t, files{"all.yaml": text.String()}.load(t))
	}
}
