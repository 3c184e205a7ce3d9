// Package schema checks a document against the JSON Schema of its kind, and
// says what is wrong in plain words. It judges shapes, never meanings.
package schema

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/walle/walle/schemas"
	"github.com/walle/walle/spec/internal/document"
)

// Check returns the faults of a document of one of schemas.Kinds. It also
// respells each choice as the schema does, so that its case does not matter.
func Check(kind string, root *document.Node) []document.Fault {
	s := compiled(kind)
	failure, failed := errors.AsType[*jsonschema.ValidationError](s.Validate(value(root, s)))
	if !failed {
		return nil
	}
	return explain(root, s, failure)
}

// Owner returns the first kind that has key at its top level, or "".
func Owner(key string) string {
	for _, kind := range schemas.Kinds() {
		if compiled(kind).Properties[key] != nil {
			return kind
		}
	}
	return ""
}

// cache holds a func() *jsonschema.Schema for each kind met so far. Compiling
// takes milliseconds, which a folder should not pay for kinds that it lacks.
var cache sync.Map

func compiled(kind string) *jsonschema.Schema {
	get, ok := cache.Load(kind)
	if !ok {
		get, _ = cache.LoadOrStore(kind, sync.OnceValue(func() *jsonschema.Schema { return compile(kind) }))
	}
	return get.(func() *jsonschema.Schema)()
}

func compile(kind string) *jsonschema.Schema {
	source, _ := schemas.Recipe(kind)
	url := "walle:///" + kind
	c := jsonschema.NewCompiler()
	c.ExtractAnnotations = true
	if err := c.AddResource(url, strings.NewReader(string(source))); err != nil {
		panic(err)
	}
	return c.MustCompile(url)
}

// value converts a node to JSON. The schema decides what a scalar is, not
// YAML's guess, so that `no` is false for a flag and text for a command.
func value(n *document.Node, s *jsonschema.Schema) any {
	switch {
	case s == nil:
		return nil
	case n.Shape == document.Null && !only(s, "object"):
		return nil
	case allows(s, "array"):
		items := make([]any, 0, len(n.Children))
		for _, item := range n.Items() {
			items = append(items, value(item, itemSchema(s)))
		}
		return items
	case n.Shape == document.List:
		return []any{}
	case n.Shape == document.Scalar:
		return scalar(n, s)
	}
	n.Shape = document.Mapping // a block whose every line is commented out is empty, not wrong
	object := make(map[string]any, len(n.Children))
	for _, entry := range n.Children {
		object[entry.Key] = value(entry, keySchema(s, entry.Key))
	}
	return object
}

func scalar(n *document.Node, s *jsonschema.Schema) any {
	if allows(s, "boolean") {
		if truth, ok := n.Bool(); ok {
			return truth
		}
	}
	if allows(s, "integer") || allows(s, "number") {
		if number, ok := n.Number(); ok {
			return number
		}
	}
	for _, choice := range s.Enum {
		if word, ok := choice.(string); ok && strings.EqualFold(word, n.Text()) {
			n.Respell(word)
			break
		}
	}
	return n.Text()
}

func allows(s *jsonschema.Schema, jsonType string) bool { return slices.Contains(s.Types, jsonType) }

func only(s *jsonschema.Schema, jsonType string) bool {
	return len(s.Types) == 1 && s.Types[0] == jsonType
}

func itemSchema(s *jsonschema.Schema) *jsonschema.Schema {
	item, _ := s.Items.(*jsonschema.Schema)
	return item
}

// keySchema returns nil for a key that is unknown or ignored.
func keySchema(s *jsonschema.Schema, key string) *jsonschema.Schema {
	if known := s.Properties[key]; known != nil {
		return known
	}
	other, _ := s.AdditionalProperties.(*jsonschema.Schema)
	return other
}

func knownKeys(s *jsonschema.Schema) []string { return slices.Sorted(maps.Keys(s.Properties)) }
