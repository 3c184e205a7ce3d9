package crontab

import (
	"path"
	"slices"
	"strings"
)

const (
	retired = "#walle# "         // starts a line that a job has replaced
	mark    = " # walle install" // ends the line that schedules the tick

	// MaxCommand is the longest command, in bytes, that fits beside the mark in a line of Debian's cron.
	MaxCommand = 998 - len(mark)
)

// A Table is a crontab, byte for byte. Each line has its own end.
type Table []string

// Split returns the Table of a crontab's text. Cron wants the last line ended too.
func Split(text string) Table {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return slices.Collect(strings.Lines(text))
}

func (t Table) String() string { return strings.Join(t, "") }

func isMarked(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasSuffix(line, mark) && !strings.HasPrefix(line, "#")
}

// Mark makes a line known as the one that schedules the tick.
func Mark(line string) string { return line + mark }

// WithTick returns t with exactly one marked line, which is this one.
func (t Table) WithTick(marked string) Table {
	at := slices.IndexFunc(t, isMarked)
	if at < 0 {
		at = t.preamble()
	}
	return slices.Insert(t.WithoutTick(), at, marked+"\n")
}

// WithoutTick returns t with no marked line.
func (t Table) WithoutTick() Table { return slices.DeleteFunc(slices.Clone(t), isMarked) }

// preamble counts the lines that a tick may follow. It should see MAILTO, but no
// variable that would change it or leak through it into every job.
func (t Table) preamble() (n int) {
	for i, raw := range t {
		line := content(raw)
		if line == "" || line[0] == '#' && !strings.HasPrefix(line, retired) {
			continue
		}
		v, _ := parseVariable(line)
		bourne := v.name == "SHELL" && slices.Contains([]string{"sh", "bash", "dash"}, path.Base(v.value))
		if !bourne && !slices.Contains([]string{"MAILTO", "MAILFROM", "PATH"}, v.name) || strings.Contains(raw, "\r") {
			break
		}
		n = i + 1
	}
	return n
}

// OtherTicks returns the numbers of the lines that run a tick, but are not marked.
func (t Table) OtherTicks() (lines []int) {
	for _, e := range parse(t.String(), false) {
		if e.isTick() && !isMarked(e.text) {
			lines = append(lines, e.line)
		}
	}
	return lines
}

// Retire comments out a line, so that Revived can bring it back.
func (t Table) Retire(line int) { t[line-1] = retired + t[line-1] }

// Revived returns t with its retired lines running again, and their count.
func (t Table) Revived() (revived Table, n int) {
	for _, line := range t {
		line, was := strings.CutPrefix(line, retired)
		if revived = append(revived, line); was {
			n++
		}
	}
	return revived, n
}
