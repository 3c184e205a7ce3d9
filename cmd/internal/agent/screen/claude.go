package screen

import (
	"slices"
	"strings"
)

// claude reads Claude Code's dialog: a rule, a title, the subject between dashed
// rules, and the question. All text is indented, so none can pass for a rule.
func claude(f Frame, m Menu) widget {
	above := f.Lines[:m.Start]
	dashed := func(line string) bool { return line == strings.Repeat("╌", f.Width) }
	top := lastIndex(above, func(line string) bool { return line == strings.Repeat("─", f.Width) })
	body := above[top+1:]
	first, last := slices.IndexFunc(body, dashed), lastIndex(body, dashed)
	if last < 0 || !strings.Contains(flow(body[last+1:]), "Do you want to ") {
		return widget{}
	}
	below := f.Lines[m.End:]
	w := widget{known: true, atBottom: onlyHints(below), closed: strings.Contains(strings.ToLower(flow(below)), "esc to cancel"), shown: flow(body)}
	if top < 0 || first == last {
		w.tool, w.readings, w.cut = "Bash", []string{flow(body[:last])}, true
		return w
	}
	head := margin(body[:first], 1)
	if len(head) == 0 {
		return w
	}
	switch title := head[0]; {
	case strings.HasPrefix(title, "Bash command"):
		w.read("Bash", margin(body[first+1:last], 1), f.Width-2)
	case title == "Create file", title == "Overwrite file":
		w.readPath("Write", head[1:])
	case title == "Edit file":
		w.readPath("Edit", head[1:])
	}
	return w
}

func (w *widget) read(tool string, lines []string, width int) {
	readings, all := Readings(lines, width)
	w.tool, w.readings, w.cut = tool, readings, w.cut || !all
}

func (w *widget) readPath(tool string, lines []string) { w.read(tool, lines, 0) }

// margin takes up to n columns of indent off each line.
func margin(lines []string, n int) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = line[min(n, indent(line)):]
	}
	return out
}
