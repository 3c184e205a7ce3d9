package recipefile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// A Map is a mapping to write, in order.
type Map []Field

// A Field is a key of a Map. Its Value is a string, a bool, an int, an int64, a
// float64, a []string, a []any of these, a Map, an Inline or a *Value.
type Field struct {
	Key     string
	Value   any
	Comment string // written above the key, unless the Map is inline
}

// Inline has a list or a Map written on one line, in brackets.
type Inline struct{ Value any }

// A Shape is a kind of Value.
type Shape int

// The Shapes.
const (
	Null Shape = iota
	Scalar
	List
	Mapping
)

// A Value is part of a recipe, with aliases and merges followed. Its methods take nil
// for a value that is not there.
type Value struct {
	Shape    Shape
	Key      string // for an item, its index
	Children []*Value

	text    string
	typed   bool // the scalar is a number or a bool
	inline  bool
	comment string
	line    int // in the document
}

// Get returns the value at a path of keys and indexes.
func (v *Value) Get(path ...string) *Value {
	if v == nil || len(path) == 0 {
		return v
	}
	if i := v.find(path[0]); i >= 0 {
		return v.Children[i].Get(path[1:]...)
	}
	return nil
}

// Is reports whether v is there, and has a shape.
func (v *Value) Is(shape Shape) bool { return v != nil && v.Shape == shape }

// Text returns a scalar's text, and "" for anything else.
func (v *Value) Text() string {
	if v == nil {
		return ""
	}
	return v.text
}

// Items returns the children of a list or a mapping, or a scalar as its own only item.
func (v *Value) Items() []*Value {
	switch {
	case v == nil:
		return nil
	case v.Shape == Scalar:
		return []*Value{v}
	}
	return v.Children
}

func (v *Value) find(key string) int {
	return slices.IndexFunc(v.Children, func(c *Value) bool { return c.Key == key })
}

func (v *Value) add(key string, child *Value) {
	if child.Key = key; v.Shape == List {
		child.Key = strconv.Itoa(len(v.Children))
	}
	v.Children = append(v.Children, child)
}

// JSON returns the value with its keys in their order, and each scalar's text passed through show.
func (v *Value) JSON(show func(string) string) json.RawMessage {
	quote := func(s string) []byte {
		quoted, _ := json.Marshal(s) // a string always can be
		return quoted
	}
	var parts [][]byte
	for _, c := range v.Children {
		part := []byte(c.JSON(show))
		if v.Shape == Mapping {
			part = slices.Concat(quote(c.Key), []byte(":"), part)
		}
		parts = append(parts, part)
	}
	switch shown := show(v.text); {
	case v.Shape == Mapping:
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(",")))
	case v.Shape == List:
		return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(",")))
	case v.Shape == Null:
		return json.RawMessage("null")
	case v.typed && json.Valid([]byte(shown)):
		return json.RawMessage(shown)
	default:
		return quote(shown)
	}
}

// bare returns what a value means to the loader, which reads every scalar as text.
func (v *Value) bare() any {
	switch v.Shape {
	case Mapping:
		entries := make(map[string]any)
		for _, c := range v.Children {
			entries[c.Key] = c.bare()
		}
		return entries
	case List:
		items := []any{}
		for _, c := range v.Children {
			items = append(items, c.bare())
		}
		return items
	case Scalar:
		return v.text
	}
	return nil
}

// valueAt reads a parsed node.
func valueAt(n *yaml.Node) *Value {
	v := &Value{line: n.Line, inline: n.Style&yaml.FlowStyle != 0}
	switch {
	case n.Kind == yaml.AliasNode:
		v = valueAt(n.Alias)
		v.line = n.Line
		return v
	case n.Kind == yaml.MappingNode:
		v.readMapping(n)
	case n.Kind == yaml.SequenceNode:
		v.Shape = List
		for _, item := range n.Content {
			v.add("", valueAt(item))
		}
	case n.Tag != "!!null":
		v.Shape, v.text, v.typed = Scalar, n.Value, n.Tag == "!!int" || n.Tag == "!!float" || n.Tag == "!!bool"
	}
	return v
}

func (v *Value) readMapping(n *yaml.Node) {
	v.Shape = Mapping
	var merged []*Value
	for pair := range slices.Chunk(n.Content, 2) {
		child := valueAt(pair[1])
		switch child.line = pair[0].Line; {
		case pair[0].Tag != "!!merge":
			v.add(pair[0].Value, child)
		case child.Shape == List:
			merged = append(merged, child.Children...)
		default:
			merged = append(merged, child)
		}
	}
	for _, source := range merged {
		for _, c := range source.Children {
			if v.find(c.Key) < 0 {
				v.add(c.Key, c)
			}
		}
	}
}

// valueOf converts what a Field may hold.
func valueOf(given any) (*Value, error) {
	switch given := given.(type) {
	case *Value:
		copied := *given
		return &copied, nil
	case string:
		if !utf8.ValidString(given) {
			return nil, fmt.Errorf("%q is not UTF-8 text", given)
		}
		return &Value{Shape: Scalar, text: given}, nil
	case bool, int, int64:
		return &Value{Shape: Scalar, text: fmt.Sprint(given), typed: true}, nil
	case float64:
		return &Value{Shape: Scalar, text: strconv.FormatFloat(given, 'f', -1, 64), typed: true}, nil
	case []string:
		return listOf(given)
	case []any:
		return listOf(given)
	case Map:
		return collect(Mapping, given)
	case Inline:
		v, err := valueOf(given.Value)
		if err == nil {
			v.inline = true
		}
		return v, err
	}
	return nil, fmt.Errorf("a recipe cannot hold a %T", given)
}

func listOf[T any](items []T) (*Value, error) {
	fields := make(Map, len(items))
	for i, item := range items {
		fields[i].Value = item
	}
	return collect(List, fields)
}

func collect(shape Shape, fields Map) (*Value, error) {
	v := &Value{Shape: shape}
	for _, f := range fields {
		child, err := valueOf(f.Value)
		if err != nil {
			return nil, err
		}
		child.comment = f.Comment
		v.add(f.Key, child)
	}
	return v, nil
}
