package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

// A page is text for a person. It has colour only on a terminal.
type page struct {
	*bufio.Writer
	colour bool
}

func newPage(f *os.File) *page {
	return &page{bufio.NewWriter(f), os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(f.Fd()))}
}

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// field prints a labelled value, unless it is empty.
func (p *page) field(label, value string) {
	const width = 10
	if value != "" {
		p.line("  %-*s%s", width, label, words.Indent(value, strings.Repeat(" ", width+2)))
	}
}

// A tone is how good a piece of news is.
type tone string

const (
	plain tone = ""
	good  tone = "32"
	mixed tone = "33"
	bad   tone = "1;31"
	faint tone = "2"
)

func (p *page) in(t tone, text string) string {
	if !p.colour || t == plain {
		return text
	}
	return "\x1b[" + string(t) + "m" + text + "\x1b[0m"
}

// word gives a state or status as people read it, in its colour.
func word[S ~string](p *page, value S) string {
	text, t := strings.ReplaceAll(string(value), "_", " "), plain
	switch value {
	case "self_healed":
		text, t = "self-healed", good
	case "healthy", "succeeded", "ok", "PASS":
		t = good
	case "failing", "recovering", "waiting", "needs_setup", "unaccepted", "warning":
		t = mixed
	case "needs_attention", "held", "invalid", "failed", "needs_you", "error", "FAIL":
		t = bad
	case "disabled", "deprecated", "cancelled":
		t = faint
	}
	return p.in(t, text)
}

// A table lines up cells by the room that they take on a terminal, which
// text/tabwriter cannot do once they have colour.
type table struct{ rows [][]string }

func (t *table) row(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) write(w io.Writer) {
	widths := map[int]int{}
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range t.rows {
		var text strings.Builder
		for i, cell := range row {
			text.WriteString(cell + strings.Repeat(" ", widths[i]-width(cell)+2))
		}
		fmt.Fprintln(w, strings.TrimRight(text.String(), " "))
	}
}

func width(cell string) int {
	parts := strings.Split(cell, "\x1b[")
	n := utf8.RuneCountInString(parts[0])
	for _, part := range parts[1:] {
		_, text, _ := strings.Cut(part, "m")
		n += utf8.RuneCountInString(text)
	}
	return n
}

// short gives a path under the current folder as a person would type it.
func short(path string) string {
	if wd, err := os.Getwd(); err == nil {
		if rel, inside := disk.Below(wd, path); inside {
			return rel
		}
	}
	return path
}

// shellLine gives words as they must be typed into a shell.
func shellLine(argv ...string) string { return spec.Command{Argv: argv}.String() }
