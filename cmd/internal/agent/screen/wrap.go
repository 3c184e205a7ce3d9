package screen

import (
	"strings"
	"unicode/utf8"
)

// maxReadings bounds the work for one prompt.
const maxReadings = 4096

// Readings returns every text that would be drawn as lines in a column of the given
// width, the likeliest first. If there are too many, it returns that one, and false.
func Readings(lines []string, width int) (readings []string, all bool) {
	if lines = trimBlank(lines); len(lines) == 0 {
		return nil, true
	}
	readings, all = []string{lines[0]}, true
	for i, line := range lines[1:] {
		joints := jointsOf(lines[i], line, width)
		if all = all && len(readings)*len(joints) <= maxReadings; !all {
			readings, joints = readings[:1], joints[:1]
		}
		longer := make([]string, 0, len(readings)*len(joints))
		for _, joint := range joints {
			for _, text := range readings {
				longer = append(longer, text+joint+line)
			}
		}
		readings = longer
	}
	return readings, all
}

// slack allows for a CLI whose column is a little narrower than it looks.
const slack = 2

// jointsOf returns what the break between two lines may stand for.
func jointsOf(above, below string, width int) []string {
	word, _, _ := strings.Cut(strings.TrimLeft(below, " "), " ")
	room := width - columns(above)
	switch {
	case above == "" || below == "" || indent(below)+columns(word)+1+slack <= room:
		return []string{"\n"}
	case room <= 0 && columns(above[strings.LastIndex(above, " ")+1:]+word) > width:
		return []string{"", " ", "\n"}
	}
	return []string{" ", "", "\n"}
}

// columns errs on the wide side, which only ever adds readings.
func columns(text string) int {
	n := 0
	for _, r := range text {
		n += min(2, utf8.RuneLen(r))
	}
	return n
}
