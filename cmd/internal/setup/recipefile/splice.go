package recipefile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// An editor works out the splice that makes an edit in the style of what is round it.
// A cautious one gives up some style for forms that their neighbours cannot disturb.
type editor struct {
	tree
	cautious bool
}

func (ed editor) splice(e Edit) (splice, error) {
	parent, holder := ed.root, entry{}
	for depth, key := range e.path {
		all := ed.entries(parent)
		i := slices.IndexFunc(all, func(en entry) bool { return en.key == key })
		path, rest := e.path[:depth+1], e.path[depth+1:]
		if i < 0 && ed.value.Get(path...) != nil && (e.op != set || len(rest) > 0) {
			return splice{}, fmt.Errorf("%s is merged in from elsewhere, by <<", key)
		}
		if i >= 0 {
			n := all[i].node
			switch whole := len(rest) == 0 && e.op != push; {
			case n.Anchor != "" && aliased(n, ed.root):
				return splice{}, fmt.Errorf("%s is the anchor &%s, which other values repeat", key, n.Anchor)
			case n.Kind == yaml.AliasNode && !whole:
				return splice{}, fmt.Errorf("%s is the alias *%s, which shares its value", key, n.Value)
			case whole && e.op == remove:
				return ed.remove(parent, holder, all, i)
			case !whole && isCollection(n):
				parent, holder = n, all[i]
				continue
			}
		}
		v, err := e.edited(nil, rest)
		if err != nil {
			return splice{}, err
		}
		if v.Key = key; i < 0 {
			return ed.insert(parent, v, e.after), nil
		}
		return ed.replace(parent, all[i], v), nil
	}
	item, err := valueOf(e.value)
	if err != nil {
		return splice{}, err
	}
	return ed.insert(parent, item, ""), nil
}

// like returns a formatter that quotes as an existing value does.
func (ed editor) like(n *yaml.Node) formatter {
	return formatter{step: ed.step(), oneLine: ed.cautious, quotes: n.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)}
}

func (ed editor) replace(parent *yaml.Node, old entry, v *Value) splice {
	f, from := ed.like(old.node), min(ed.content(old.node), old.end)
	v.inline = v.inline || isFlow(old.node)
	if isFlow(parent) {
		switch {
		case isOmitted(old.node) && ed.has(old.open-1, ":"):
			return splice{old.open, old.end, " " + f.inline(v, true)}
		case isOmitted(old.node):
			return splice{old.open, old.end, ": " + f.inline(v, true)}
		}
		return splice{from, old.end, f.inline(v, true)}
	}
	indent := ed.column(old.start)
	comment, wasBlock := ed.restOfLine(old.end), isBlockScalar(old.node) || isCollection(old.node) && !isFlow(old.node)
	if wasBlock {
		comment = ed.commentAbove(old, from)
	}
	if first := ed.firstLine(old.node, from); isBlockScalar(old.node) && first > indent {
		f.step, f.literal = first-indent, true
	}
	head, body := f.block(v, indent, parent.Kind == yaml.SequenceNode)
	if body == "" && !wasBlock && !isOmitted(old.node) {
		return splice{from, old.end, strings.TrimPrefix(head, " ")}
	}
	return ed.ended(splice{old.open, endOfLine(ed.source, old.end), head + comment + body}, v)
}

// commentAbove returns the comment on the line that opens a block.
func (ed editor) commentAbove(old entry, content int) string {
	if isBlockScalar(old.node) {
		return strings.TrimLeft(ed.restOfLine(content), "|>+-0123456789")
	}
	if rest := ed.restOfLine(old.open); strings.HasPrefix(strings.TrimSpace(rest), "#") {
		return rest
	}
	return ""
}

// firstLine returns the indentation of a block scalar's text, or 0 if it has none.
func (ed editor) firstLine(n *yaml.Node, header int) int {
	text := strings.TrimLeft(n.Value, " \t\n")
	if text == "" {
		return 0
	}
	return ed.column(max(0, ed.pass(endOfLine(ed.source, header), text[:1])-1))
}

// ended ends the file's last line, if the new value needs that line end.
func (ed editor) ended(s splice, v *Value) splice {
	for len(v.Children) > 0 {
		v = v.Children[len(v.Children)-1]
	}
	if s.to == len(ed.source) && strings.HasSuffix(v.text, "\n") {
		s.text += "\n"
	}
	return s
}

func (ed editor) insert(parent *yaml.Node, v *Value, after string) splice {
	all, f, keyed := ed.entries(parent), formatter{step: ed.step(), oneLine: ed.cautious}, parent.Kind == yaml.MappingNode
	if len(all) == 0 {
		at := ed.content(parent) + 1
		return splice{at, at, f.member(v, keyed)}
	}
	last := all[len(all)-1]
	if i := slices.IndexFunc(all, func(en entry) bool { return en.key == after }); i >= 0 && after != "" {
		last = all[i]
	}
	if !keyed {
		f, v.inline = ed.like(last.node), v.inline || isFlow(last.node)
	}
	if isFlow(parent) {
		return ed.insertInline(last, f.member(v, keyed))
	}
	lines := f.entry(v, ed.column(last.start), keyed)
	if ed.cautious && keyed && ed.startsLine(last.start) {
		at := startOfLine(ed.source, last.start)
		return splice{at, at, lines[1:] + "\n"}
	}
	at := endOfLine(ed.source, last.end)
	return ed.ended(splice{at, at, lines}, v)
}

func (ed editor) insertInline(last entry, text string) splice {
	if !ed.alone(last) {
		return splice{last.end, last.end, ", " + text}
	}
	rest, indent := ed.restOfLine(last.end), ed.source[startOfLine(ed.source, last.start):last.start]
	if strings.HasPrefix(strings.TrimSpace(rest), ",") {
		return splice{last.end, last.end + len(rest), rest + "\n" + indent + text + ","}
	}
	return splice{last.end, last.end + len(rest), "," + rest + "\n" + indent + text}
}

// alone reports whether an entry in brackets has its lines to itself.
func (ed editor) alone(en entry) bool {
	rest := strings.TrimLeft(ed.restOfLine(en.end), ", \t")
	return !ed.cautious && ed.startsLine(en.start) && (rest == "" || rest[0] == '#')
}

func (ed editor) remove(parent *yaml.Node, holder entry, all []entry, i int) (splice, error) {
	en, flow := all[i], isFlow(parent)
	lines := splice{startOfLine(ed.source, en.start), min(endOfLine(ed.source, en.end)+1, len(ed.source)), ""}
	switch {
	case len(all) == 1 && parent == ed.root:
		return splice{}, errors.New("it is the recipe's only key")
	case len(all) == 1 && !flow:
		empty := " {}"
		if parent.Kind == yaml.SequenceNode {
			empty = " []"
		}
		if !ed.startsLine(en.start) {
			return splice{holder.open, en.end, empty}, nil
		}
		return splice{holder.open, endOfLine(ed.source, en.end), empty + ed.source[holder.open:lines.from-1]}, nil
	case flow && ed.alone(en), !flow && ed.startsLine(en.start):
		if !ed.cautious && !ed.has(lines.to-1, "\n") {
			lines.from = max(0, lines.from-1) // the file goes on having no last line end
		}
		return lines, nil
	case !flow: // it shares its line with a dash, which the next entry takes over
		return splice{en.start, ed.skipSpace(lines.to), ""}, nil
	case i+1 < len(all):
		return splice{en.start, ed.skipSpace(ed.skip(en.end, "") + 1), ""}, nil
	case i > 0 && !strings.Contains(ed.source[all[i-1].end:en.start], "#"):
		return splice{all[i-1].end, en.end, ""}, nil
	}
	return splice{en.start, ed.skip(en.end, ","), ""}, nil
}

func (ed editor) skipSpace(at int) int {
	for at < len(ed.source) && isSpace(ed.source[at]) {
		at++
	}
	return at
}
