package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/spec/internal/document"
)

const (
	nameRule     = `use at most 100 of a-z, 0-9, "_" and "-"`
	variableRule = `give a name such as API_TOKEN, with no "$" and no value`
)

// badValue words a broken rule. It quotes only names and choices, since any
// other value may be a secret.
func (at site) badValue(keyword string) (message, hint string) {
	where, s := at.node.Path(), at.schema
	hint = example(where[strings.LastIndex(where, ".")+1:], at.keyed)
	switch keyword {
	case "type":
		return at.badType(hint)
	case "enum":
		return at.badChoice()
	case "pattern":
		if s.Pattern.String() == name.Pattern {
			return fmt.Sprintf("%s: %s is not a valid name", where, document.Quote(at.node.Text())), nameHint(at.node.Text())
		}
		if !s.Pattern.MatchString("API_TOKEN") {
			return where + " must match " + s.Pattern.String(), hint
		}
		return where + " must name an environment variable", variableRule
	case "minimum":
		return where + " must be at least " + s.Minimum.RatString(), hint
	case "exclusiveMinimum":
		return where + " must be more than " + s.ExclusiveMinimum.RatString(), hint
	case "maximum":
		return where + " must be at most " + s.Maximum.RatString(), hint
	case "minItems":
		return where + " is an empty list", hint
	}
	return where + " is not valid", hint
}

func (at site) badType(example string) (message, hint string) {
	where := at.node.Path()
	if at.node.Shape == document.Null {
		return where + " has no value", "give it one or remove the key; " + example
	}
	if at.node.Shape == document.Mapping && allows(at.schema, "string") {
		example = `add quotes if the value starts with "{" or holds ": "; ` + example
	}
	return where + " must be " + expected(at.schema), example
}

func expected(s *jsonschema.Schema) string {
	if allows(s, "string") && allows(s, "number") {
		return "text"
	}
	var words []string
	for _, t := range s.Types {
		switch t {
		case "string":
			words = append(words, "text")
		case "integer":
			words = append(words, "a whole number")
		case "number":
			words = append(words, "a number")
		case "boolean":
			words = append(words, "true", "false")
		case "object":
			words = append(words, "a mapping of keys to values")
		}
	}
	return join(words, "or")
}

func (at site) badChoice() (message, hint string) {
	var choices []string
	for _, choice := range at.schema.Enum {
		choices = append(choices, fmt.Sprint(choice))
	}
	word := at.node.Text()
	return fmt.Sprintf("%s cannot be %s", at.node.Path(), document.Quote(word)),
		name.Hint(word, choices, "use "+join(choices, "or"))
}

// badKey words a fault in a key that the user chose: a channel's or a variable's.
func (at site) badKey() document.Fault {
	if key := at.node.Key; allows(at.schema, "object") {
		return at.node.Fault(document.Quote(key)+" is not a valid name", nameHint(key))
	}
	key, _, _ := strings.Cut(at.node.Key, "=")
	return at.node.Fault("cannot set variable "+document.Quote(key),
		`write NAME: value, with letters, digits and "_" in the name`)
}

func nameHint(text string) string {
	if folded := name.Fold(text); folded != "" {
		return fmt.Sprintf("%s: %q", nameRule, folded)
	}
	return nameRule
}

// example shows a key with a good value.
func example(key string, s *jsonschema.Schema) string {
	for _, sample := range slices.Concat(s.Examples, []any{s.Default}, s.Enum) {
		if text, err := json.Marshal(sample); err == nil && sample != nil {
			spaced := strings.NewReplacer(`":`, `": `, `,`, `, `).Replace(string(text))
			return fmt.Sprintf("for example, `%s: %s`", key, spaced)
		}
	}
	return fmt.Sprintf("for example, `%s: \"text\"`", key)
}

func join(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
