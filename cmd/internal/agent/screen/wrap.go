package screen

import (
	"strings"
	"unicode/utf8"
)

const (
	maxReadings = 4096 // bounds the work for one prompt
	slack       = 2    // allows for a CLI whose column is a little narrower than it looks
)

// Readings returns every command that would be drawn as lines in a column of the given
// width, the likeliest first. If there are too many, it returns that one, and false.
func Readings(lines []string, width int) (readings []string, all bool) {
	return join(trimBlank(lines), func(above, below string) []string { return joints(above, below, width) })
}

// joints returns what the break between two lines of a command may stand for.
func joints(above, below string, width int) []string {
	word, _, _ := strings.Cut(strings.TrimLeft(below, " "), " ")
	room := width - columns(above)
	if above == "" || below == "" || indent(below)+columns(word)+1+slack <= room {
		return []string{"\n"}
	}
	found := []string{" ", ""}
	if indent(below) > 0 || room <= 0 && columns(above[strings.LastIndex(above, " ")+1:]+word) > width {
		found = []string{"", " "}
	}
	if word == "&&" || word == "||" || word == "|" { // no shell runs a line that starts so
		return found
	}
	return append(found, "\n")
}

func join(lines []string, between func(above, below string) []string) (readings []string, all bool) {
	if len(lines) == 0 {
		return nil, true
	}
	readings, all = []string{lines[0]}, true
	for i, line := range lines[1:] {
		choices := between(lines[i], line)
		if all = all && len(readings)*len(choices) <= maxReadings; !all {
			readings, choices = readings[:1], choices[:1]
		}
		longer := make([]string, 0, len(readings)*len(choices))
		for _, joint := range choices {
			for _, text := range readings {
				longer = append(longer, text+joint+line)
			}
		}
		readings = longer
	}
	return readings, all
}

// columns errs on the wide side, which only ever adds readings.
func columns(text string) int {
	n := 0
	for _, r := range text {
		n += min(2, utf8.RuneLen(r))
	}
	return n
}
