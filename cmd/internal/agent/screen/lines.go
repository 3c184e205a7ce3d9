package screen

import (
	"slices"
	"strings"
	"unicode"
)

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// margin takes up to n columns of indent off each line.
func margin(lines []string, n int) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = line[min(n, indent(line)):]
	}
	return out
}

func trimBlank(lines []string) []string {
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// flow joins wrapped prose.
func flow(lines []string) string {
	return strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(text, "’", "'")), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\''
	})
}

// lastIndex is the index of the last line that matches, or -1.
func lastIndex(lines []string, match func(string) bool) int {
	for i, line := range slices.Backward(lines) {
		if match(line) {
			return i
		}
	}
	return -1
}

func starting(prefix string) func(string) bool {
	return func(line string) bool { return strings.HasPrefix(line, prefix) }
}
