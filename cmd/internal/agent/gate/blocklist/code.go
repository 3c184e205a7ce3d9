package blocklist

import (
	"slices"
	"strings"
	"unicode"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
)

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// makesCall looks in code for any of calls, each a whole name. One that ends in "(" must
// be called, one that ends in "*" may go on, and one that starts with "^" is not a method,
// nor in a pattern.
func makesCall(code []string, calls string) bool {
	for _, text := range code {
		text = strings.ReplaceAll(text, "platform.system", "") // which only names the system
		for call := range strings.FieldsSeq(calls) {
			if mentions(text, call) {
				return true
			}
		}
	}
	return false
}

func mentions(text, call string) bool {
	name := strings.Trim(call, "^(*")
	for at := 0; ; at += len(name) {
		i := strings.Index(text[at:], name)
		if i < 0 {
			return false
		}
		at += i
		before, after := rune(0), text[at+len(name):]
		if at > 0 && inName(rune(name[0])) {
			before = rune(text[at-1])
		}
		switch {
		case inName(before), call[0] == '^' && (before == '.' || before == '/'):
		case strings.HasSuffix(call, "("):
			if before != ' ' { // or it is more likely prose, as in "file system (ext4)"
				after = strings.TrimLeft(after, " \t")
			}
			if strings.HasPrefix(after, "(") {
				return true
			}
		case strings.HasSuffix(call, "*"), after == "", !inName(rune(after[0])), !inName(rune(name[0])):
			return true
		}
	}
}

// namesCredential looks for the path of one among the strings of inline code.
func namesCredential(c *shell.Command) bool {
	return slices.ContainsFunc(c.Code, func(text string) bool {
		return slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return r == '"' || r == '\'' }), func(piece string) bool {
			return strings.Contains(piece, "/") && !strings.ContainsAny(piece, " \n") && isCredential(normal("/"+piece))
		})
	})
}

// dropsTable reads all the text that reaches a database client.
func dropsTable(c *shell.Command) bool {
	for _, arg := range c.Args {
		text := arg.Text
		if name, value, _ := strings.Cut(text, "="); strings.HasPrefix(name, "--") && !strings.ContainsAny(name, " \n") {
			text = value
		} else if len(text) > 2 && text[0] == '-' && text[1] != '-' { // as in -c'DROP …'
			text = text[2:]
		}
		if drops(text) {
			return true
		}
	}
	return slices.ContainsFunc(c.Sources(), func(source *shell.Command) bool {
		text, known := source.Prints()
		return drops(text) || !known && source.Name == "printf" && dropsTable(&shell.Command{Args: source.Args})
	})
}

func drops(sql string) bool {
	previous := ""
	for word := range strings.FieldsFuncSeq(strings.ToLower(statements(sql)), func(r rune) bool { return !inName(r) && r != '(' }) {
		if previous == "drop" && shell.Among(word, "table database schema keyspace") || previous == "truncate" && word[0] != '(' {
			return true
		}
		previous = word
	}
	return false
}

// statements returns sql without its comments and strings.
func statements(sql string) string {
	var b strings.Builder
	for sql != "" {
		switch {
		case sql[0] == '\'':
			_, sql, _ = strings.Cut(sql[1:], "'")
		case strings.HasPrefix(sql, "--"):
			_, sql, _ = strings.Cut(sql, "\n")
		case strings.HasPrefix(sql, "/*") && !strings.HasPrefix(sql, "/*!"): // MySQL runs those
			_, sql, _ = strings.Cut(sql[2:], "*/")
		default:
			b.WriteByte(sql[0])
			sql = sql[1:]
			continue
		}
		b.WriteByte(' ')
	}
	return b.String()
}
