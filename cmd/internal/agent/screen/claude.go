package screen

import (
	"slices"
	"strings"
)

// claude reads Claude Code's dialog: a rule, a title, the subject between dashed
// rules, and the question. All text is indented, so none can pass for a rule.
func claude(f Frame, m Menu) widget {
	rule, dashes := strings.Repeat("─", f.Width), strings.Repeat("╌", f.Width)
	top := lastIndex(f.Lines[:m.Start], starting(rule))
	body := f.Lines[top+1 : m.Start]
	first, last := slices.Index(body, dashes), lastIndex(body, starting(dashes))
	if last < 0 || !strings.Contains(flow(body[last+1:]), "Do you want to ") {
		return widget{}
	}
	below := slices.DeleteFunc(slices.Clone(f.Lines[m.End:]), claudeScrolls)
	w := widget{
		known: true, atBottom: onlyHints(below), closed: strings.Contains(strings.ToLower(flow(below)), "esc to cancel"),
		cut: slices.ContainsFunc(f.Lines[m.End:], claudeScrolls), held: claudeHolds(flow(body[last+1:])), shown: flow(body),
	}
	if top < 0 || first == last {
		w.claudeHeadless(claudeText(body[:last]), flow(body[last+1:]))
		return w
	}
	head, subject := trimBlank(margin(body[:first], 1)), claudeText(body[first+1:last])
	if len(head) == 0 {
		return w
	}
	switch title, _, _ := strings.Cut(head[0], "  "); {
	case strings.HasPrefix(title, "Bash command"):
		w.command(subject, f.Width-4)
	case title == "Create file", title == "Overwrite file":
		w.path("Write", claudeText(head[1:]))
	case title == "Edit file":
		w.path("Edit", claudeText(head[1:]))
	case title == "Read file" && len(subject) > 0 && strings.HasPrefix(subject[0], "Read(") && strings.HasSuffix(flow(subject), ")"):
		subject[0] = strings.TrimPrefix(subject[0], "Read(")
		subject[len(subject)-1] = strings.TrimSuffix(subject[len(subject)-1], ")")
		w.path("Read", subject)
	}
	return w
}

// claudeHeadless reads a dialog whose title has scrolled away, well enough to quote it.
func (w *widget) claudeHeadless(subject []string, question string) {
	w.tool, w.readings, w.cut = "Bash", []string{"… " + flow(subject)}, true
	if !strings.HasSuffix(question, "proceed?") {
		w.tool, w.readings = "Edit", []string{"…/" + strings.TrimSuffix(question[strings.LastIndex(question, " ")+1:], "?")}
	}
}

// claudeHolds reports whether the notes above the question put it down to a rule or a hook.
func claudeHolds(notes string) bool {
	notes = strings.ReplaceAll(notes, "│ ", "")
	return slices.ContainsFunc([]string{"requires confirmation", "says to ask", "to update hooks", "to update rules"},
		func(mark string) bool { return strings.Contains(notes, mark) })
}

func claudeScrolls(line string) bool {
	line = strings.TrimSpace(line)
	return (strings.HasPrefix(line, "↑") || strings.HasPrefix(line, "↓")) && strings.Contains(line, " more line")
}

// claudeText takes off the indent, and the bar that is drawn beside several lines.
func claudeText(lines []string) []string {
	lines = trimBlank(margin(lines, 1))
	if slices.ContainsFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "│") }) {
		return lines
	}
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, "│")
	}
	return margin(lines, 1)
}
