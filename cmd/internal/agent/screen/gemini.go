package screen

import (
	"slices"
	"strings"
)

// gemini reads Gemini CLI's box: a title, the subject in a box of its own, and the
// question. A box that is only quoted does not start at the screen's edge.
func gemini(f Frame, m Menu) widget {
	top := lastIndex(f.Lines[:m.Start], func(line string) bool { return !strings.HasPrefix(line, "│") })
	body := f.Lines[top+1 : m.Start]
	first, last := slices.IndexFunc(body, starting("│ ╭")), lastIndex(body, starting("│ ╰"))
	if last <= first {
		return widget{}
	}
	below, question := f.Lines[m.End:], flow(inside(body[last+1:]))
	w := widget{known: true, atBottom: onlyHints(below), cut: first < 1 || !strings.HasPrefix(body[0], "│ ? "), shown: flow(inside(body))}
	if end := slices.IndexFunc(below, starting("╰")); end >= 0 {
		w.closed, w.atBottom = true, onlyHints(below[:end]) && onlyNotices(below[end+1:])
	}
	subject := inside(inside(body[first+1 : last]))
	switch {
	case strings.HasPrefix(question, "Allow execution of"):
		w.cut = w.cut || slices.ContainsFunc(subject, geminiHides)
		w.command(subject, f.Width-10)
	case !strings.HasPrefix(question, "Apply this change?"):
	case w.cut:
		w.path("Edit", []string{"…"})
	default:
		w.geminiFile(inside(body[:1])[0])
	}
	return w
}

// geminiFile reads "? WriteFile  Writing to PATH", "? Edit  Create PATH" or "? Edit  PATH: OLD => NEW".
func (w *widget) geminiFile(title string) {
	tool, about, _ := strings.Cut(strings.TrimPrefix(title, "? "), " ")
	about, rest, _ := strings.Cut(strings.TrimSpace(about), "  ")
	// A gap could be in the path, or come before a counter such as "1 of 2".
	w.cut = rest != "" && !strings.Contains(about, ": ") && !strings.Contains(rest, " of ")
	if path, ok := strings.CutPrefix(about, "Writing to "); ok && tool == "WriteFile" {
		w.path("Write", []string{path})
	} else if path, _, ok := strings.Cut(about, ": "); ok && tool == "Edit" {
		w.path("Edit", []string{path})
	} else if tool == "Edit" {
		w.path("Edit", []string{strings.TrimPrefix(about, "Create ")})
	}
}

// inside returns what is in a box, less its padding.
func inside(lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = unbox(line)
	}
	return margin(out, 2)
}

func geminiHides(line string) bool {
	return strings.HasPrefix(line, "...") && strings.Contains(line, "hidden")
}

// onlyNotices reports whether lines are Gemini CLI's notices, which it keeps below a live prompt.
func onlyNotices(lines []string) bool {
	inNotice := false
	for _, line := range lines {
		inNotice = strings.HasPrefix(line, "⚠") || strings.HasPrefix(line, "ℹ") || inNotice && indent(line) >= 2
		if line != "" && !inNotice {
			return false
		}
	}
	return true
}
