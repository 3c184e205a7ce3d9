package document

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/walle/walle/internal/yamltext"
)

// explain turns a parser's error into a fault at the line that caused it.
func (c chunk) explain(err error) Fault {
	lines := slices.Collect(strings.Lines(c.text))
	i := culprit(lines)
	if i > 0 && strings.Contains(err.Error(), "mapping values") && lacksSpace(lines[i-1]) {
		i-- // such a line passes for text, until the next key
	}
	message, hint := diagnose(lines[i], cause(err))
	return Fault{c.offset + i + 1, message, hint}
}

// culprit finds the first line with which the text fails as it does in full.
// The parser itself often names the start of the enclosing block, or no line.
func culprit(lines []string) int {
	failure := func(n int) string {
		// The parser reports a place on its first line as no place at all.
		if _, err := decode("\n" + strings.Join(lines[:n], "")); err != nil {
			return err.Error()
		}
		return ""
	}
	whole := failure(len(lines))
	return sort.Search(len(lines)-1, func(i int) bool { return failure(i+1) == whole })
}

// lacksSpace reports whether a line's first colon has no space after it.
func lacksSpace(line string) bool {
	_, value, found := strings.Cut(line, ":")
	return found && !yamltext.Blank(line) && !startsWithAny(value, " \t\n")
}

func cause(err error) string {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(text, "line ") {
		_, text, _ = strings.Cut(text, ": ")
	}
	return clip(text)
}

// diagnose names the usual slips. It quotes no value but a schedule, since
// others may be secrets.
func diagnose(line, cause string) (message, hint string) {
	key, value := cutKey(strings.TrimLeft(line, " \t-"))
	message = "invalid YAML: " + cause
	switch {
	case !utf8.ValidString(line), strings.Contains(cause, "UTF-8"):
		return "the text is not UTF-8", "save the file as UTF-8"
	case strings.Contains(cause, "control characters"):
		return "the text holds a control character", "remove it, and save the file as plain UTF-8 text"
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "the line is indented with a tab", "indent with spaces"
	case strings.HasPrefix(line, "```"):
		return "the line is a Markdown code fence", "remove it, and the one that closes it"
	case strings.Contains(line, ":\u00a0"), strings.HasPrefix(strings.TrimLeft(line, " "), "\u00a0"):
		return "the line holds a no-break space, as text copied from a web page may", "type its spaces again"
	case key == "schedule" && startsWithAny(value, "*@"):
		return "YAML cannot read a schedule that starts with " + Quote(value[:1]),
			"add quotes: schedule: " + Quote(bare(value))
	case strings.HasPrefix(cause, "unknown anchor"):
		return `a value that starts with "*" is an alias, and this one has no anchor`,
			"add quotes around the value, or define the anchor earlier in the same document"
	case strings.Contains(cause, "unknown escape"), strings.Contains(cause, "hexdecimal"):
		return message, "use single quotes, which keep backslashes as typed"
	case strings.Contains(cause, "end of stream"):
		return "a quote is never closed", "add the closing quote"
	case strings.Contains(cause, "',' or"):
		return message, "close the bracket, and add quotes around any item that holds punctuation"
	case startsWithAny(value, "*@`%&!|>[{'\"-?,"), strings.Contains(value, ": "), strings.HasSuffix(value, ":"):
		return message, "add quotes around the whole value, or check the line's indentation"
	}
	return message, "write `key: value` with a space after the colon, and line up the keys of a block"
}

func startsWithAny(text, chars string) bool { return strings.IndexAny(text, chars) == 0 }

func cutKey(line string) (key, value string) {
	key, value, _ = strings.Cut(line, ":")
	return bare(key), strings.TrimSpace(value)
}

// bare strips the comment and the quotes from a value.
func bare(value string) string {
	value, _, _ = strings.Cut(value, " #")
	return strings.Trim(value, " \t\n\"'")
}

// salvage reads the outermost `key: value` lines of a text that is not valid YAML.
func (c chunk) salvage() *Node {
	root := &Node{Shape: Mapping, Faulty: true}
	number, outermost := c.offset, len(c.text)
	for line := range strings.Lines(c.text) {
		number++
		if yamltext.Blank(line) || yamltext.Starts(line) {
			continue
		}
		if root.Line == 0 {
			root.Line = number
		}
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if outermost = min(outermost, indent); indent == outermost {
			key, value := cutKey(line)
			root.adopt(&Node{Shape: Scalar, Key: key, Line: number, Faulty: true, text: bare(value)})
		}
	}
	root.Line = max(root.Line, c.offset+1)
	return root
}
