package screen

import (
	"slices"
	"strings"
)

// codex reads Codex's pane: the question, labelled details, and the command after "$".
func codex(f Frame, m Menu) widget {
	above := f.Lines[:m.Start]
	top := lastIndex(above, func(line string) bool { return strings.HasPrefix(line, "  Would you like to ") })
	if top < 0 {
		return widget{}
	}
	body, below := margin(above[top:], 2), f.Lines[m.End:]
	w := widget{known: true, atBottom: onlyHints(below), closed: strings.Contains(flow(below), "esc to cancel"), shown: flow(body)}
	if i := slices.IndexFunc(body, func(line string) bool { return strings.HasPrefix(line, "$ ") }); i >= 0 {
		body[i] = body[i][2:]
		w.read("Bash", body[i:], f.Width-6)
	}
	return w
}
