package pattern

import (
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/screen"
)

// Generic reads the commonest layout: one command after "$" or "Command:", and a
// question about running it just above or below. All from there to the question
// or the menu is the command. It returns nil at any doubt.
func Generic(provider string, f screen.Frame) *screen.Prompt {
	w, fault := find(provider, f)
	if fault != nil {
		return nil
	}
	from := only(w.body, func(line string) bool { return marker(line) != "" })
	if from < 0 {
		return nil
	}
	to, question := len(w.body), questionAbove(w.body[:from])
	if last := lastFilled(w.body); last > from && isQuestion(w.body[last]) {
		to, question = last, w.body[last]+" "+question
	}
	sign := marker(w.body[from])
	if question == "" || !aboutCommand(question, sign) {
		return nil
	}
	return w.prompt(from, to, len(sign))
}

func marker(line string) string {
	for _, sign := range []string{"$ ", "Command: "} {
		if rest, ok := strings.CutPrefix(line, sign); ok {
			return line[:len(line)-len(strings.TrimLeft(rest, " "))]
		}
	}
	return ""
}

// questionAbove returns the question that only details part from the end of lines.
func questionAbove(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if isQuestion(line) {
			return line
		} else if !isDetail(line) {
			break
		}
	}
	return ""
}

func isQuestion(line string) bool {
	text, ok := strings.CutSuffix(line, "?")
	return ok && isProse(text, ",'’[]-")
}
