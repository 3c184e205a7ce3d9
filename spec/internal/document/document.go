// Package document turns YAML text into trees that remember their lines and
// the exact text of each value. A fault in one document never reaches another.
// It must not know what any key means.
package document

import (
	"errors"
	"io"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/walle/walle/internal/yamltext"
)

// A Fault is something wrong at a line of the text.
type Fault struct {
	Line          int
	Message, Hint string
}

// A Document is one YAML mapping.
type Document struct {
	Root   *Node
	Faults []Fault
	// Broken means that the text is no YAML mapping. Root then holds what
	// could be salvaged: the top-level keys, each with the rest of its line.
	Broken bool
}

// ErrBomb refuses a text whose aliases would exhaust memory.
var ErrBomb = errors.New("its aliases expand to over 8 MiB, or it is over 100 levels deep")

// Parse returns the documents of a text, leaving out those with no content.
// The only error is ErrBomb.
func Parse(text string) ([]Document, error) {
	var docs []Document
	allowance := aliasAllowance
	for _, c := range split(text) {
		doc := c.parse(&allowance)
		if allowance < 0 {
			return nil, ErrBomb
		}
		if doc.Root != nil {
			docs = append(docs, doc)
		}
	}
	return docs, nil
}

// A chunk is the text of one document.
type chunk struct {
	text   string
	offset int // how many lines of the file come before it
}

// split returns the documents of a text that have any content.
func split(text string) (chunks []chunk) {
	offset := 0
	for _, part := range yamltext.Split(text) {
		if hasContent(part) {
			chunks = append(chunks, chunk{part, offset})
		}
		offset += strings.Count(part, "\n")
	}
	return chunks
}

func hasContent(text string) bool {
	for line := range strings.Lines(text) {
		if !yamltext.Blank(line) && !yamltext.Ends(line) && !strings.HasPrefix(line, "%YAML") {
			return true
		}
	}
	return false
}

func (c chunk) parse(allowance *int) Document {
	top, err := decode(c.text)
	if err != nil {
		return c.broken(c.explain(err))
	}
	b := builder{offset: c.offset, bangs: findBangs(c.text), allowance: allowance}
	root := b.build(top, false)
	switch {
	case root.Shape == Null:
		return Document{}
	case root.Shape != Mapping:
		return c.broken(Fault{root.Line, "a recipe must be a mapping of keys to values",
			"write lines such as `run: ./job.sh`, and put a line of `---` between recipes"})
	}
	return Document{Root: root, Faults: b.faults}
}

func (c chunk) broken(f Fault) Document {
	return Document{Root: c.salvage(), Faults: []Fault{f}, Broken: true}
}

var errTrailing = errors.New("more text follows the end of the document")

// decode parses exactly one document. yaml.Unmarshal would drop whatever
// follows it, such as the keys after a first line that is indented too far.
func decode(text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var doc, extra yaml.Node
	if err := decoder.Decode(&doc); err != nil {
		return nil, err
	}
	if err := decoder.Decode(&extra); !errors.Is(err, io.EOF) {
		return nil, errTrailing
	}
	return doc.Content[0], nil
}
