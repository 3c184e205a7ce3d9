// Package envfile reads NAME=value lines. Values are secrets: it must never
// quote one in an error, nor change one on a guess.
package envfile

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/walle/walle/internal/textfile"
)

// Read reads lines of NAME=value, each with an optional `export` and a
// trailing comment. A value in single quotes is kept as typed. In any other,
// ${NAME} inserts a variable from an earlier line or the environment, and a
// bare "$" is itself, as in a password; one that could be meant either way,
// as in $HOME, is an error. Double quotes also take \n, \r, \" and \\.
//
// Errors never quote a value. That of a missing file wraps fs.ErrNotExist.
func Read(path string) (map[string]string, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	vars, line, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	return vars, nil
}

// parse returns the variables of a text with Unix line ends, or else the line
// of its first error.
func parse(text string) (vars map[string]string, line int, err error) {
	p := parser{rest: text, vars: make(map[string]string)}
	for {
		if p.rest = strings.TrimLeft(p.rest, " \t\n\u00a0"); p.rest == "" {
			return p.vars, 0, nil
		}
		start := len(text) - len(p.rest)
		if err := p.statement(); err != nil {
			return nil, 1 + strings.Count(text[:start], "\n"), err
		}
	}
}

type parser struct {
	rest string
	vars map[string]string
}

func (p *parser) statement() error {
	if p.rest[0] == '#' {
		p.line()
		return nil
	}
	left, right, found := strings.Cut(p.rest, "=")
	words := strings.Fields(left)
	if len(words) == 2 && words[0] == "export" {
		words = words[1:]
	}
	if !found || len(words) != 1 || !isName(words[0]) || strings.Contains(left, "\n") {
		return errors.New("expected NAME=value; put quotes around a value that spans lines")
	}
	p.rest = right
	value, err := p.value()
	if strings.ContainsRune(value, 0) {
		return errors.New("the value holds a NUL character; remove it")
	}
	p.vars[words[0]] = value
	return err
}

// line consumes the rest of the current line.
func (p *parser) line() (line string) {
	line, p.rest, _ = strings.Cut(p.rest, "\n")
	return line
}

func (p *parser) value() (string, error) {
	quoted := strings.TrimLeft(p.rest, " \t")
	if quoted == "" || quoted[0] != '\'' && quoted[0] != '"' {
		return p.expand(uncomment(p.line()), false)
	}
	end := closingQuote(quoted)
	if end < 0 {
		return "", errors.New("a quote is never closed; add the closing quote")
	}
	p.rest = quoted[end+1:]
	if uncomment(p.line()) != "" {
		return "", errors.New("text follows the closing quote; put the whole value in the other kind of quotes")
	}
	if quoted[0] == '\'' {
		return quoted[1:end], nil
	}
	return p.expand(quoted[1:end], true)
}

func closingQuote(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return i
		}
		if text[i] == '\\' && text[0] == '"' {
			i++
		}
	}
	return -1
}

// uncomment drops a comment, which starts only after a blank, and outer blanks.
func uncomment(text string) string {
	text, _, _ = strings.Cut(text, " #")
	text, _, _ = strings.Cut(text, "\t#")
	return strings.Trim(text, " \t")
}

// expand resolves escapes and references in a value that is bare or in double quotes.
func (p *parser) expand(text string, quoted bool) (string, error) {
	var out strings.Builder
	for text != "" {
		piece, used, err := p.next(text, quoted)
		if err != nil {
			return "", err
		}
		if out.WriteString(piece); out.Len() > maxValue {
			return "", errors.New("the value is longer than a variable can be; keep it in a file of its own")
		}
		text = text[used:]
	}
	return out.String(), nil
}

// maxValue is Linux's limit, and keeps references to references from exhausting memory.
const maxValue = 128 << 10

// next returns what the start of text stands for, and how many bytes that took.
func (p *parser) next(text string, quoted bool) (piece string, used int, err error) {
	switch pair := text[:min(2, len(text))]; {
	case pair == `\$`, quoted && (pair == `\"` || pair == `\\`):
		return pair[1:], 2, nil
	case quoted && pair == `\n`:
		return "\n", 2, nil
	case quoted && pair == `\r`:
		return "\r", 2, nil
	case pair == "${":
		name, _, closed := strings.Cut(text[2:], "}")
		if value, ok := p.lookup(name); ok && closed {
			return value, len(name) + 3, nil
		}
		return "", 0, errors.New("${...} names no variable that is set; set it on an earlier line, or put the value in single quotes to keep it as typed")
	case text[0] == '$' && p.looksLikeReference(text[1:]):
		return "", 0, errors.New(`"$" is followed by the name of a variable; write ${NAME} to insert it, or put the value in single quotes to keep it as typed`)
	}
	return text[:1], 1, nil
}

func (p *parser) lookup(name string) (string, bool) {
	if value, ok := p.vars[name]; ok {
		return value, true
	}
	return os.LookupEnv(name)
}

// looksLikeReference tells $HOME/bin from the tail of a password. It ignores
// the real environment, so that a file reads the same under cron as in a shell.
func (p *parser) looksLikeReference(text string) bool {
	name := text[:len(text)-len(strings.TrimLeftFunc(text, isWordChar))]
	switch name {
	case "HOME", "PATH", "USER", "LOGNAME", "PWD", "SHELL", "TMPDIR":
		return true
	}
	_, ok := p.vars[name]
	return ok
}

func isName(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return !isWordChar(r) && r != '.' && r != '-' })
}

func isWordChar(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
