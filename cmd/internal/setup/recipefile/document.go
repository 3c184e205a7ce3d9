package recipefile

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"gopkg.in/yaml.v3"
)

// A Document is one recipe of a File.
type Document struct {
	file  *File
	index int // among the file's spans, which no edit adds to
	tree  tree
}

// At returns the document that holds a line, such as a job's first.
func (f *File) At(line int) (*Document, error) {
	spans := f.text.spans()
	passed := 0
	for i, s := range spans {
		if passed += strings.Count(f.text.plain[s.from:s.to], "\n"); line <= passed || i == len(spans)-1 {
			return f.document(i, s)
		}
	}
	return nil, fmt.Errorf("%s holds no recipe", f.Path)
}

// OfKind returns the first document of a kind, such as "Settings".
func (f *File) OfKind(kind string) (*Document, error) {
	for i, s := range f.text.spans() {
		if d, err := f.document(i, s); err == nil && strings.EqualFold(d.Get("kind").Text(), kind) {
			return d, nil
		}
	}
	return nil, fmt.Errorf("%s holds no readable `kind: %s`\n  hint: `walle validate` says what to correct by hand", f.Path, kind)
}

func (f *File) document(index int, s span) (*Document, error) {
	t, err := parse(f.text.plain[s.from:s.to])
	if err != nil {
		line := strings.Count(f.text.plain[:s.from], "\n") + 1
		return nil, fmt.Errorf("%s:%d: this recipe cannot be edited, as it is not a valid YAML mapping\n"+
			"  hint: `walle validate` says what to correct by hand", f.Path, line)
	}
	return &Document{f, index, t}, nil
}

// Text returns the document's part of File.Text, and the number of its first line.
func (d *Document) Text() (text string, line int) {
	s := d.file.text.spans()[d.index]
	return d.file.text.plain[s.from:s.to], strings.Count(d.file.text.plain[:s.from], "\n") + 1
}

// Get returns the value at a path, or with none the whole recipe.
func (d *Document) Get(path ...string) *Value { return d.tree.value.Get(path...) }

// Line returns the line in the file of the key or item at a path, or of as much of the path as exists.
func (d *Document) Line(path ...string) int {
	for d.Get(path...) == nil {
		path = path[:len(path)-1]
	}
	_, first := d.Text()
	return first + d.Get(path...).line - 1
}

// Overlay makes edits, in order, to the File in memory: all of them, or none.
func (d *Document) Overlay(edits ...Edit) error {
	before, beforeTree := d.file.text, d.tree
	for _, e := range edits {
		if err := d.overlay(e); err != nil {
			d.file.text, d.tree = before, beforeTree
			return fmt.Errorf("%s:%d: cannot change %s: %w\n  hint: make this change by hand",
				d.file.Path, d.Line(e.path...), strings.Join(e.path, "."), err)
		}
	}
	return nil
}

// overlay keeps an edit only if the result, parsed afresh, means just what was asked.
func (d *Document) overlay(e Edit) error {
	want, err := e.intent(d.tree.value)
	if err != nil || same(want, d.tree.value) {
		return err
	}
	spans := d.file.text.spans()
	for _, cautious := range []bool{false, true} {
		s, err := editor{d.tree, cautious}.splice(e)
		if err != nil {
			return err
		}
		s.from, s.to = s.from+spans[d.index].from, s.to+spans[d.index].from
		edited := d.file.text.apply(s)
		if now := edited.spans(); len(now) == len(spans) {
			if t, err := parse(edited.plain[now[d.index].from:now[d.index].to]); err == nil && same(t.value, want) {
				d.file.text, d.tree = edited, t
				return nil
			}
		}
	}
	return errors.New("the way that it is written here would make the edit change other values too")
}

func same(a, b *Value) bool { return reflect.DeepEqual(a.bare(), b.bare()) }

// A tree is a parsed document.
type tree struct {
	source string
	lines  []int // the offset of each line, as the parser counts them
	root   *yaml.Node
	value  *Value
}

func parse(source string) (tree, error) {
	decoder := yaml.NewDecoder(strings.NewReader(source))
	var doc, extra yaml.Node
	if err := decoder.Decode(&doc); err != nil {
		return tree{}, err
	}
	// Decoding refuses repeated keys and runaway aliases, which read must not meet.
	var decoded any
	if err := doc.Decode(&decoded); err != nil {
		return tree{}, err
	}
	if !errors.Is(decoder.Decode(&extra), io.EOF) || doc.Content[0].Kind != yaml.MappingNode {
		return tree{}, errors.New("it is not one mapping")
	}
	t := tree{source: source, lines: []int{0}, root: doc.Content[0], value: valueAt(doc.Content[0])}
	for i, r := range source {
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			t.lines = append(t.lines, i+len(string(r)))
		}
	}
	return t, nil
}
