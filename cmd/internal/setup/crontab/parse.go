// Package crontab reads crontabs by the rules of Debian's cron, turns their lines
// into recipes, and edits the user's own. It must run none of their commands, and
// change no byte of a crontab that it was not asked to.
package crontab

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/walle/walle/spec"
)

const blanks = " \t"

// An entry is a line that runs a command, or that fails to say which.
type entry struct {
	line    int    // from 1
	text    string // without its outer blanks
	comment string // from the lines just above

	schedule, user string
	command, stdin string
	vars           variables // those set above it
	err            error
}

type variable struct{ name, value string }

// variables are in the order that they were last set, one to a name.
type variables []variable

func (vars variables) get(name string) (value string, set bool) {
	for _, v := range vars {
		if v.name == name {
			return v.value, true
		}
	}
	return "", false
}

func (vars variables) key() string { return fmt.Sprintf("%q", vars) }

func (vars variables) with(v variable) variables {
	return append(slices.DeleteFunc(slices.Clone(vars), func(old variable) bool { return old.name == v.name }), v)
}

// parse returns a crontab's entries. A system crontab has a user before each command.
func parse(text string, system bool) (entries []entry) {
	var vars variables
	var comment []string
	for i, raw := range slices.Collect(strings.Lines(text)) {
		line := content(raw)
		if strings.HasPrefix(line, "#") {
			comment = extend(comment, line)
			continue
		}
		if v, ok := parseVariable(line); ok {
			vars = vars.with(v)
		} else if line != "" {
			e := entry{line: i + 1, text: strings.TrimRight(line, blanks), comment: strings.Join(comment, " "), vars: vars}
			e.err = e.read(line, system)
			entries = append(entries, e)
		}
		comment = nil
	}
	return entries
}

// content is a line without its indent and its end. Blanks before that end may be a command's input.
func content(raw string) string { return strings.TrimLeft(strings.TrimRight(raw, "\r\n"), blanks) }

// extend adds a line to a comment. A line that is commented out, or a column
// heading, ends what was being said above it.
func extend(comment []string, line string) []string {
	text := strings.Join(strings.Fields(strings.ToValidUTF8(strings.Trim(line, "#"+blanks), "?")), " ")
	var e entry
	_ = e.read(text, false) // only its schedule matters
	_, err := spec.ParseSchedule(e.schedule, "")
	switch {
	case err == nil, strings.HasPrefix(line, retired), strings.HasPrefix(text, "m h dom"):
		return nil
	case !strings.ContainsFunc(text, unicode.IsLetter):
		return comment
	}
	return append(comment, strings.Trim(text, "-= "))
}

// parseVariable reads NAME = VALUE. Nothing in the value is expanded, and a # is part of it.
func parseVariable(line string) (variable, bool) {
	name, value, found := strings.Cut(line, "=")
	name, quoted := unquote(strings.TrimRight(name, blanks))
	if !found || !quoted && strings.ContainsAny(name, blanks) {
		return variable{}, false
	}
	value = strings.Trim(value, blanks)
	if value != "" && (value[0] == '"' || value[0] == '\'') {
		if strings.IndexByte(value[1:], value[0]) != len(value)-2 || len(value) == 1 {
			return variable{}, false
		}
		// Whatever its manual says, cron then trims the end and takes off a second pair.
		value, _ = unquote(strings.TrimRight(value[1:len(value)-1], blanks))
	}
	return variable{name, value}, true
}

func unquote(text string) (inner string, quoted bool) {
	if n := len(text); n >= 2 && (text[0] == '"' || text[0] == '\'') && text[n-1] == text[0] {
		return text[1 : n-1], true
	}
	return text, false
}

func (e *entry) read(line string, system bool) error {
	fields := make([]string, 5)
	if strings.HasPrefix(line, "@") {
		fields = fields[:1]
	}
	rest := line
	for i := range fields {
		fields[i], rest = cutWord(rest)
	}
	if e.schedule = strings.Join(fields, " "); system {
		e.user, rest = cutWord(rest)
	}
	e.command, e.stdin = splitInput(rest)
	switch {
	case !utf8.ValidString(line) || strings.ContainsAny(line, "\r\x00"):
		return errors.New("it is not a line of UTF-8 text; save the crontab as UTF-8, with Unix or DOS line ends")
	case !strings.ContainsAny(line[:min(1, len(line))], "@*0123456789"):
		return errors.New("it is neither a schedule with a command nor NAME=value; quotes must go round the whole of a value")
	case e.command == "":
		return errors.New("it has no command; write five time fields or a nickname, then the command")
	case strings.HasPrefix(e.command, "* "):
		return errors.New("it has a sixth time field; cron has five")
	}
	return nil
}

func cutWord(text string) (word, rest string) {
	if i := strings.IndexAny(text, blanks); i >= 0 {
		return text[:i], strings.TrimLeft(text[i:], blanks)
	}
	return text, ""
}

// splitInput parts a command from its standard input, at the first bare %. Later
// ones are line ends. Two backslashes are one in the command, but two in the input.
func splitInput(text string) (command, stdin string) {
	end := 0
	for ; end < len(text) && text[end] != '%'; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	command = strings.NewReplacer(`\\`, `\`, `\%`, "%").Replace(text[:min(end, len(text))])
	stdin = strings.NewReplacer(`\%`, "%", "%", "\n").Replace(text[min(end+1, len(text)):])
	if stdin != "" && !strings.HasSuffix(stdin, "\n") {
		stdin += "\n"
	}
	if trimmed := strings.TrimRight(command, blanks); !strings.HasSuffix(trimmed, `\`) {
		command = trimmed
	}
	return command, stdin
}

// isTick reports whether an entry runs walle's own tick, which must not become a job.
func (e entry) isTick() bool {
	name, operands := program(e.command)
	return isMarked(e.text) || name == "walle" && slices.Contains(operands, "tick")
}
