package rescue

import (
	"regexp"
	"strings"
	"sync"

	"github.com/walle/walle/cmd/internal/agent/screen"
	"github.com/walle/walle/cmd/internal/model/words"
)

// The most of a screen that is kept, or shown to a model.
const (
	maxLines   = 30
	maxColumns = 200
	maxCommand = 500
)

const hidden = "***"

var longWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9_+=-]{20,}`) })

// redact masks what the warden does, and also any long run of letters and digits: a
// screen may show a key that nothing names as one.
func (r *Rescuer) redact(text string) string {
	return longWord().ReplaceAllStringFunc(r.warden.Mask(text), func(word string) string {
		if strings.ContainsAny(word, "0123456789") {
			return hidden
		}
		return word
	})
}

func (r *Rescuer) redactCommand(p screen.Prompt) string {
	parts := []string{p.Call.Input}
	if len(p.Others) > 0 { // any space may be where the screen broke it
		parts = strings.Fields(p.Call.Input)
	}
	return words.Line(strings.Join(r.redactWrapped(parts), " "), maxCommand)
}

// redactLines returns the end of a screen.
func (r *Rescuer) redactLines(lines []string) []string {
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	lines = r.redactWrapped(lines)
	lines = lines[max(0, len(lines)-maxLines):]
	for i, line := range lines {
		lines[i] = words.Cut(words.Visible(line), maxColumns)
	}
	return lines
}

// redactWrapped redacts text that a terminal may have broken in the middle of a
// secret. Where two parts together hold one, the words at the break go too.
func (r *Rescuer) redactWrapped(parts []string) []string {
	const margins = " │┃"
	marked := strings.Split(r.redact(strings.Join(parts, "\n")), "\n")
	if len(marked) != len(parts) { // a secret of several lines
		return marked
	}
	for i := 1; i < len(parts); i++ {
		end, start := lastWord(strings.Trim(parts[i-1], margins)), firstWord(strings.Trim(parts[i], margins))
		if end != "" && start != "" && r.spans(end, start) {
			marked[i-1], marked[i] = strings.ReplaceAll(marked[i-1], end, hidden), strings.Replace(marked[i], start, hidden, 1)
		}
	}
	return marked
}

// spans reports whether a secret lies across the break between two words.
func (r *Rescuer) spans(end, start string) bool {
	return r.redact(end+start) != r.redact(end)+r.redact(start)
}

func firstWord(line string) string {
	word, _, _ := strings.Cut(line, " ")
	return word
}

func lastWord(line string) string { return line[strings.LastIndex(line, " ")+1:] }
