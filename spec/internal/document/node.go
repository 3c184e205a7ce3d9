package document

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// A Shape is what a Node holds.
type Shape uint8

// The shapes. A Null still has its text, for a lone `~` may mean the home folder.
const (
	Null Shape = iota
	Scalar
	List
	Mapping
)

// A Node is a value with its aliases and merge keys resolved. A nil Node is an
// absent key, and its methods return zero values.
type Node struct {
	Shape    Shape
	Key      string // empty unless the parent is a Mapping
	Line     int    // of the key, if there is one
	Children []*Node
	// Faulty means that a fault was reported in or under the node, so that
	// later checks need not report its consequences.
	Faulty bool

	text   string
	parent *Node
}

// Get returns the value of a mapping's key.
func (n *Node) Get(key string) *Node {
	for _, child := range n.Entries() {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// Is reports whether n is present and has the shape.
func (n *Node) Is(shape Shape) bool { return n != nil && n.Shape == shape }

// Entries returns the values of a mapping, in order.
func (n *Node) Entries() []*Node {
	if !n.Is(Mapping) {
		return nil
	}
	return n.Children
}

// Items returns the items of a list. Any other value is a list of itself.
func (n *Node) Items() []*Node {
	switch {
	case n == nil:
		return nil
	case n.Shape == List:
		return n.Children
	}
	return []*Node{n}
}

// Text returns a scalar as it was typed, less its quotes.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// Respell replaces a scalar's text.
func (n *Node) Respell(text string) { n.text = text }

// Bool returns the truth of a scalar, and whether it has one.
func (n *Node) Bool() (value, ok bool) {
	switch strings.ToLower(n.Text()) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

// True reports whether a scalar says yes.
func (n *Node) True() bool {
	value, _ := n.Bool()
	return value
}

// Number returns a scalar's decimal value, and whether it has one that is
// small enough to be exact.
func (n *Node) Number() (value float64, ok bool) {
	value, err := strconv.ParseFloat(strings.ReplaceAll(n.Text(), "_", ""), 64)
	if err != nil || math.IsNaN(value) || math.Abs(value) >= 1<<53 {
		return 0, false
	}
	return value, true
}

// Path names the node by the keys that lead to it, such as "breaker.failures".
func (n *Node) Path() string {
	if n.parent == nil {
		return ""
	}
	above := n.parent.Path()
	if above == "" || n.Key == "" {
		return above + clip(n.Key)
	}
	return above + "." + clip(n.Key)
}

// Fault marks the node as Faulty and returns a fault at its line.
func (n *Node) Fault(message, hint string) Fault {
	for at := n; at != nil; at = at.parent {
		at.Faulty = true
	}
	return Fault{n.Line, message, hint}
}

// YAML returns a text that parses to the same keys and texts.
func (n *Node) YAML() (string, error) {
	out, err := yaml.Marshal(n.encode())
	return string(out), err
}

func (n *Node) encode() *yaml.Node {
	if n.Shape == Null || n.Shape == Scalar {
		return quoted(n.text)
	}
	out := &yaml.Node{Kind: yaml.SequenceNode}
	if n.Shape == Mapping {
		out.Kind = yaml.MappingNode
	}
	for _, child := range n.Children {
		if n.Shape == Mapping {
			out.Content = append(out.Content, quoted(child.Key))
		}
		out.Content = append(out.Content, child.encode())
	}
	return out
}

func quoted(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
}

// Quote returns a user's text in a form fit for a message.
func Quote(text string) string { return strconv.Quote(clip(text)) }

func clip(text string) string {
	if short := fmt.Sprintf("%.60s", text); short != text {
		return short + "…"
	}
	return text
}
