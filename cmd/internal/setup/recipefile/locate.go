package recipefile

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// The parser says only where a node starts. This file finds the rest.

// An entry is a key with its value, or an item of a list.
type entry struct {
	key   string
	node  *yaml.Node
	start int // of the key or the dash
	open  int // just past the colon or the dash
	end   int // just past the value
}

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func isCollection(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode
}

// isOmitted reports whether a value is left out, as in "key:".
func isOmitted(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0 }

func (t tree) entries(n *yaml.Node) (all []entry) {
	if n.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(n.Content, 2) {
			open := t.end(pair[0])
			if colon := t.skip(open, ""); t.has(colon, ":") {
				open = colon + 1
			}
			all = append(all, t.entry(pair[0].Value, pair[1], t.start(pair[0]), open))
		}
		return all
	}
	at := t.content(n)
	for i, item := range n.Content {
		start, open := t.start(item), t.start(item)
		if !isFlow(n) {
			start = t.skip(at, "")
			open = min(start+1, len(t.source))
		}
		all = append(all, t.entry(strconv.Itoa(i), item, start, open))
		at = all[i].end
	}
	return all
}

func (t tree) entry(key string, n *yaml.Node, start, open int) entry {
	if isOmitted(n) && n.Anchor == "" {
		return entry{key, n, start, open, open}
	}
	return entry{key, n, start, open, t.end(n)}
}

// start returns the offset of a node, or of its anchor or tag.
func (t tree) start(n *yaml.Node) int {
	if n.Line > len(t.lines) {
		return len(t.source)
	}
	at := t.lines[n.Line-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(t.source[at:])
		at += size
	}
	return at
}

// content returns the offset of a node past its anchor and tag.
func (t tree) content(n *yaml.Node) int {
	at := t.start(n)
	for t.has(at, "&") || t.has(at, "!") {
		for at < len(t.source) && !isSpace(t.source[at]) {
			at++
		}
		if !isOmitted(n) {
			at = t.skip(at, "")
		}
	}
	return at
}

func (t tree) end(n *yaml.Node) int {
	at := t.content(n)
	switch {
	case n.Kind == yaml.AliasNode:
		return at + len("*") + len(n.Value)
	case isCollection(n):
		return t.collectionEnd(n, at)
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return t.quotedEnd(at)
	case isBlockScalar(n):
		at = endOfLine(t.source, t.pass(endOfLine(t.source, at), n.Value))
		for range strings.Count(n.Value[len(strings.TrimRight(n.Value, " \t\n")):], "\n") - 1 {
			at = endOfLine(t.source, min(at+1, len(t.source))) // a blank line that is part of the value
		}
		return at
	}
	return t.pass(at, n.Value)
}

func (t tree) collectionEnd(n *yaml.Node, at int) int {
	end := at + 1
	if all := t.entries(n); len(all) > 0 {
		end = all[len(all)-1].end
	}
	if isFlow(n) && (t.has(at, "[") || t.has(at, "{")) { // in [a: b], the mapping has no braces
		end = t.skip(end, ",") + 1
	}
	return min(end, len(t.source))
}

func (t tree) quotedEnd(at int) int {
	quote := t.source[at : at+1]
	for at++; at < len(t.source); at++ {
		if quote == `"` && t.has(at, `\`) || quote == "'" && t.has(at, "''") {
			at++
		} else if t.has(at, quote) {
			return at + 1
		}
	}
	return len(t.source)
}

// pass moves over an unquoted value, which differs from its source only in white space.
func (t tree) pass(at int, value string) int {
	for i := range len(value) {
		if !isSpace(value[i]) {
			at += strings.IndexByte(t.source[at:], value[i]) + 1
		}
	}
	return at
}

// skip moves over white space, comments and the other characters given.
func (t tree) skip(at int, others string) int {
	for at < len(t.source) {
		switch c := t.source[at]; {
		case c == '#':
			at = endOfLine(t.source, at)
		case isSpace(c) || strings.IndexByte(others, c) >= 0:
			at++
		default:
			return at
		}
	}
	return at
}

func (t tree) has(at int, prefix string) bool { return strings.HasPrefix(t.source[at:], prefix) }

func (t tree) column(at int) int { return at - startOfLine(t.source, at) }

func (t tree) startsLine(at int) bool {
	return strings.TrimSpace(t.source[startOfLine(t.source, at):at]) == ""
}

// restOfLine returns what follows an offset on its line.
func (t tree) restOfLine(at int) string { return t.source[at:endOfLine(t.source, at)] }

// step returns how far the document indents a nested mapping.
func (t tree) step() int {
	for pair := range slices.Chunk(t.root.Content, 2) {
		if n := pair[1]; n.Kind == yaml.MappingNode && !isFlow(n) {
			return max(1, n.Content[0].Column-pair[0].Column)
		}
	}
	return defaultStep
}

// aliased reports whether an alias under within stands for n.
func aliased(n, within *yaml.Node) bool {
	return within.Alias == n || slices.ContainsFunc(within.Content, func(c *yaml.Node) bool { return aliased(n, c) })
}
