package pattern

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// MaxLength is the most bytes in one of a rule's expressions.
const MaxLength = 200

// minHeading is the least fixed text by which a line can be told from others.
const minHeading = 6

// A piece is one part of an expression, by kind alone.
type piece string

const (
	text    piece = "text"
	space   piece = "space"
	digits  piece = "digits"
	rest    piece = "rest" // (.+)
	unbound piece = "other"
)

// An outline is an expression's pieces in order, and how much fixed text they hold.
type outline struct {
	pieces []piece
	fixed  int
}

func compile(name, expr string, narrow func(outline) (bool, string)) (*regexp.Regexp, *Fault) {
	if len(expr) > MaxLength {
		return nil, &Fault{NotNarrow, fmt.Sprintf("%s is longer than %d bytes", name, MaxLength)}
	}
	o, ok := outlineOf(expr)
	re, err := regexp.Compile("^(?:" + expr + ")$")
	if !ok || err != nil {
		return nil, &Fault{NoCompile, name + " is not a regular expression"}
	}
	if ok, want := narrow(o); !ok {
		return nil, &Fault{NotNarrow, name + " must be " + want}
	}
	return re, nil
}

func isFixed(o outline) (bool, string) {
	return o.fixed > 0 && literal(o.pieces), "fixed text"
}

func isHeading(o outline) (bool, string) {
	return o.fixed >= minHeading && literal(o.pieces), fmt.Sprintf("at least %d characters of fixed text, with no wildcard", minHeading)
}

func isCommandLine(o outline) (bool, string) {
	last := len(o.pieces) - 1
	return last >= 0 && o.pieces[last] == rest && literal(o.pieces[:last]), "fixed text, and then (.+) to the end of the line"
}

func literal(pieces []piece) bool {
	return !slices.Contains(pieces, rest) && !slices.Contains(pieces, unbound)
}

func outlineOf(expr string) (o outline, ok bool) {
	re, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return o, false
	}
	parts := []*syntax.Regexp{re}
	if re.Op == syntax.OpConcat {
		parts = re.Sub
	}
	for _, part := range parts {
		switch part.Op {
		case syntax.OpBeginText, syntax.OpEndText, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpEmptyMatch:
		case syntax.OpLiteral:
			o.pieces, o.fixed = append(o.pieces, text), o.fixed+len(part.Rune)
		default:
			o.pieces = append(o.pieces, pieceOf(part))
		}
	}
	return o, true
}

func pieceOf(re *syntax.Regexp) piece {
	repeated := func(re *syntax.Regexp) bool { return re.Op == syntax.OpPlus || re.Op == syntax.OpStar }
	if re.Op == syntax.OpCapture && repeated(re.Sub[0]) && re.Sub[0].Sub[0].Op == syntax.OpAnyCharNotNL {
		return rest
	}
	if repeated(re) {
		re = re.Sub[0]
	}
	switch {
	case within(re, unicode.IsSpace):
		return space
	case within(re, unicode.IsDigit):
		return digits
	}
	return unbound
}

// within reports whether re is a character, or a class of them, all of which are in.
func within(re *syntax.Regexp, in func(rune) bool) bool {
	if re.Op == syntax.OpLiteral {
		return len(re.Rune) == 1 && in(re.Rune[0])
	}
	if re.Op != syntax.OpCharClass {
		return false
	}
	for bounds := range slices.Chunk(re.Rune, 2) {
		for r := bounds[0]; r <= bounds[1]; r++ {
			if !in(r) {
				return false
			}
		}
	}
	return true
}

// Shape gives the structure of an expression, such as "text space rest". It is made
// of this package's own words, so nothing of the expression's text is in it.
func Shape(expr string) string {
	const maxPieces = 16
	o, ok := outlineOf(expr)
	if !ok {
		return "invalid"
	}
	var names []string
	for _, p := range o.pieces[:min(len(o.pieces), maxPieces)] {
		names = append(names, string(p))
	}
	return strings.Join(names, " ")
}
