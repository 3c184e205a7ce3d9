package toolrule

import "slices"

// maxChoices bounds the work that one rule adds to every call.
const maxChoices = 256

// Choices returns the rules that r's braces stand for, or r alone. Each is anchored by
// its own start, which matching braces in place would not do. An empty choice is left
// out, since it would be taken for any input.
func (r Rule) Choices() (rules []Rule) {
	patterns := expand(nil, r.Pattern)
	if len(patterns) == 1 {
		return []Rule{r}
	}
	for _, pattern := range patterns {
		if pattern != "" {
			rules = append(rules, Rule{r.Tool, r.plain(pattern)})
		}
	}
	return rules
}

// expand appends what a shell would make of the braces in pattern. It stops once it
// has more than maxChoices.
func expand(all []string, pattern string) []string {
	marks := firstGroup(pattern)
	if marks == nil {
		return append(all, pattern)
	}
	before, after := pattern[:marks[0]], pattern[marks[len(marks)-1]+1:]
	for i := 1; i < len(marks) && len(all) <= maxChoices; i++ {
		all = expand(all, before+pattern[marks[i-1]+1:marks[i]]+after)
	}
	return all
}

// firstGroup returns where the first outermost {a,b} has its braces and commas.
func firstGroup(pattern string) (first []int) {
	var open [][]int
	for i, c := range []byte(syntax(pattern)) {
		switch last := len(open) - 1; {
		case c == '{':
			open = append(open, []int{i})
		case c == ',' && last >= 0:
			open[last] = append(open[last], i)
		case c == '}' && last >= 0:
			if marks := open[last]; len(marks) > 1 && (first == nil || marks[0] < first[0]) {
				first = slices.Concat(marks, []int{i})
			}
			open = open[:last]
		}
	}
	return first
}

// syntax blanks what a backslash or a [class] has made literal, and keeps the offsets.
func syntax(pattern string) string {
	text, class := []byte(pattern), false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			text[i] = '_'
		case class:
			text[i], class = '_', c != ']'
		default:
			class = c == '['
		}
	}
	return string(text)
}
