package screen

import (
	"slices"
	"strings"
)

// codex reads Codex's pane: the question, labelled details, and the command after
// "$". It has no border, so the model's own words can imitate any part of it.
func codex(f Frame, m Menu) widget {
	// The transcript's entries start at the edge, and all in the pane is indented.
	edge := lastIndex(f.Lines[:m.Start], func(line string) bool { return line != "" && indent(line) == 0 })
	body := margin(f.Lines[edge+1:m.Start], 2)
	asks := starting("Would you like to ")
	top := slices.IndexFunc(body, asks)
	if top < 0 || parseItem(f.Lines[m.Start]).column != len("  1. ") {
		return widget{}
	}
	body, below := body[top:], f.Lines[m.End:]
	w := widget{
		known: true, atBottom: onlyHints(below), closed: strings.Contains(flow(below), "esc to cancel"), shown: flow(body),
		cut: slices.ContainsFunc(body[1:], asks) || slices.ContainsFunc(body, starting("[…")),
	}
	if i := lastIndex(body, starting("[…")); i >= 0 { // the rest of that line is help, and would be judged as a command
		body[i] = "…"
	}
	switch {
	case strings.HasPrefix(w.shown, "Would you like to run the following command?"):
		w.codexCommand(body, f.Width-4)
		w.codexTabs(codexEchoes(f, m))
	case strings.HasPrefix(w.shown, "Would you like to make the following edits?"):
		w.codexFiles(body)
	}
	if w.cut && len(w.readings) == 0 {
		w.command([]string{"…"}, f.Width)
	}
	return w
}

// codexCommand reads on from every "$" that could be the real one.
func (w *widget) codexCommand(body []string, width int) {
	for i := 1; i < len(body); i++ {
		if body[i-1] == "" && (body[i] == "$" || strings.HasPrefix(body[i], "$ ")) {
			w.command(body[i:], width)
		}
	}
	for i, text := range w.readings {
		w.readings[i] = strings.TrimLeft(text[1:], " \n")
	}
}

// codexEchoes returns where Codex may repeat the start of a command: in the
// transcript, and in its offer not to ask again.
func codexEchoes(f Frame, m Menu) (echoes []string) {
	for _, line := range f.Lines[:m.Start] {
		if _, echo, ok := strings.Cut(line, " Running "); ok {
			echoes = append(echoes, echo)
		}
	}
	for _, o := range m.Options {
		if _, echo, ok := strings.Cut(o.Label, "`"); ok {
			echo, _, _ = strings.Cut(echo, "`")
			echoes = append(echoes, echo)
		}
	}
	return echoes
}

// codexTabs adds readings for a command with tabs. The pane draws those as nothing,
// and the echoes as spaces.
func (w *widget) codexTabs(echoes []string) {
	for i, text := range w.readings {
		spaced := text
		for _, echo := range echoes {
			spaced = respaced(spaced, echo)
		}
		if spaced != text {
			w.readings = append(w.readings, spaced)
		} else if i == 0 {
			return
		}
	}
}

// respaced parts the words of command wherever echo does, for as long as the two agree.
func respaced(command, echo string) string {
	var out strings.Builder
	for i, word := range strings.Fields(echo) {
		rest := strings.TrimLeft(command, " \n")
		if !strings.HasPrefix(rest, word) {
			break
		}
		gap := command[:len(command)-len(rest)]
		if i > 0 && gap == "" {
			gap = " "
		}
		out.WriteString(gap + word)
		command = rest[len(word):]
	}
	return out.String() + command
}

func (w *widget) codexFiles(body []string) {
	const label = "Destination:"
	var likeliest, others []string
	for {
		i := lastIndex(body, starting(label))
		if i < 0 {
			break
		}
		body[i], w.readings = strings.TrimSpace(body[i][len(label):]), nil
		if w.path("Edit", body[i:]); len(w.readings) > 0 {
			likeliest, others = slices.Insert(likeliest, 0, w.readings[0]), append(others, w.readings[1:]...)
		}
		body = body[:i]
	}
	if len(likeliest) > 0 {
		w.readings = slices.Insert(others, 0, strings.Join(likeliest, "\n"))
	}
}
