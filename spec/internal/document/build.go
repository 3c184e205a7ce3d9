package document

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	aliasAllowance = 8 << 20 // the bytes that a file's aliases may expand to
	nodeCost       = 64
	maxDepth       = 100 // reached only by an alias of itself, or by nonsense
)

// A builder makes the Nodes of one document.
type builder struct {
	offset    int
	bangs     map[position]bool
	allowance *int
	depth     int
	faults    []Fault
}

func (b *builder) fail(n *Node, message, hint string) {
	b.faults = append(b.faults, n.Fault(message, hint))
}

func (b *builder) build(y *yaml.Node, aliased bool) *Node {
	n := &Node{Line: b.offset + y.Line}
	if y.Kind == yaml.AliasNode {
		y, aliased = y.Alias, true
	}
	if aliased && !b.afford(y) {
		return n
	}
	b.depth++
	switch y.Kind {
	case yaml.MappingNode:
		b.mapping(n, y, aliased)
	case yaml.SequenceNode:
		n.Shape = List
		for _, item := range y.Content {
			n.adopt(b.build(item, aliased))
		}
	default:
		b.scalar(n, y)
	}
	b.depth--
	return n
}

// afford charges for one more copy of y.
func (b *builder) afford(y *yaml.Node) bool {
	*b.allowance -= nodeCost + len(y.Value)
	if b.depth > maxDepth {
		*b.allowance = -1
	}
	return *b.allowance >= 0
}

func (n *Node) adopt(child *Node) {
	child.parent = n
	n.Faulty = n.Faulty || child.Faulty
	n.Children = append(n.Children, child)
}

func (b *builder) scalar(n *Node, y *yaml.Node) {
	n.Shape, n.text = Scalar, y.Value
	switch {
	case y.Tag != "!!str" && y.Style&yaml.TaggedStyle != 0,
		y.Style&yaml.TaggedStyle == 0 && b.bangs[position{y.Line, y.Column}]:
		b.fail(n, `YAML takes a leading "!" for a tag and drops it`, "add quotes around the whole value")
	case strings.ContainsRune(y.Value, 0):
		b.fail(n, "the value holds a NUL character", `remove it, or use single quotes if \0 is meant as typed`)
	case y.Tag == "!!null":
		n.Shape = Null
	}
}

func (b *builder) mapping(n *Node, y *yaml.Node, aliased bool) {
	n.Shape = Mapping
	lines := make(map[string]int)
	var merged []*Node
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, value := b.build(y.Content[i], aliased), b.build(y.Content[i+1], aliased)
		value.Key, value.Line = key.text, key.Line
		switch first, seen := lines[key.text]; {
		case y.Content[i].Tag == "!!merge":
			merged = append(merged, value.Items()...)
		case key.text == "":
			n.Faulty = true
			b.fail(value, "a key must be a word", `name the key, or add quotes around a value that starts with "{"`)
		case seen:
			n.Faulty = true
			b.fail(value, fmt.Sprintf("key %s is already set on line %d", Quote(key.text), first),
				"remove one, or put a line of `---` between two recipes")
		default:
			lines[key.text] = key.Line
			n.adopt(value)
		}
	}
	b.merge(n, merged, lines)
}

// merge gives n the keys of each source that it does not have yet.
func (b *builder) merge(n *Node, sources []*Node, lines map[string]int) {
	for _, source := range sources {
		if source.Shape != Mapping {
			b.fail(source, `"<<" can merge only mappings`, "give it the alias of a mapping, such as `<<: *common`")
		}
		for _, entry := range source.Entries() {
			if _, seen := lines[entry.Key]; !seen {
				lines[entry.Key] = entry.Line
				n.adopt(entry)
			}
		}
	}
}

type position struct{ line, column int }

// findBangs locates each "!". The parser keeps no trace of one that stands
// alone, so `when: ! test -e x` would silently mean its opposite.
func findBangs(text string) map[position]bool {
	if !strings.Contains(text, "!") {
		return nil
	}
	bangs := make(map[position]bool)
	at := position{line: 1}
	for _, r := range text {
		at.column++
		switch r {
		case '!':
			bangs[at] = true
		case '\n', '\u0085', '\u2028', '\u2029':
			at = position{line: at.line + 1}
		}
	}
	return bangs
}
