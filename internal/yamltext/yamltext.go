// Package yamltext finds where the documents of a YAML text begin and end, so that the
// loader and the writer of recipes agree. It must not parse them: one may be broken.
package yamltext

import "strings"

// Split cuts a text with Unix line ends at its document markers, which YAML allows
// nowhere else. The parts, some of which may be empty, add up to the text.
func Split(text string) (parts []string) {
	var start, end int
	cut := func() { parts, start = append(parts, text[start:end]), end }
	for line := range strings.Lines(text) {
		if Starts(line) {
			cut()
		}
		if end += len(line); Ends(line) {
			cut()
		}
	}
	cut()
	return parts
}

// Starts reports whether a line opens a document.
func Starts(line string) bool { return isMarker(line, "---") }

// Ends reports whether a line closes a document.
func Ends(line string) bool { return isMarker(line, "...") && Blank(line[3:]) }

// Blank reports whether a line holds nothing, or only a comment.
func Blank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

func isMarker(line, marker string) bool {
	rest, ok := strings.CutPrefix(line, marker)
	return ok && (rest == "" || rest[0] == '\n' || rest[0] == ' ' || rest[0] == '\t')
}
