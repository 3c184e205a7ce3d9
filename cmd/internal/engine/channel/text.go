package channel

import (
	"mime"
	"strings"
	"unicode"
)

// maxTitle, in bytes, keeps even an encoded title within one line of a mail header.
const maxTitle = 200

// invisible is a zero-width space, which splits markup and leaves the text looking the same.
const invisible = "\u200b"

// printable returns valid UTF-8 with no control characters but line feeds and tabs.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r != '\n' && r != '\t' && unicode.IsControl(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// oneLine returns text on a single line of at most limit bytes.
func oneLine(text string, limit int) string {
	line := strings.Join(strings.Fields(printable(text)), " ")
	if len(line) <= limit {
		return line
	}
	return strings.ToValidUTF8(line[:limit-len("...")], "") + "..."
}

// headerTitle encodes what is not ASCII by RFC 2047, which mail and ntfy both read.
func headerTitle(m Message) string {
	return mime.BEncoding.Encode("utf-8", oneLine(m.Title, maxTitle))
}

// titled is the text for a service that has no place for a title.
func titled(m Message) string {
	if strings.HasPrefix(m.Text, m.Title) {
		return m.Text
	}
	return oneLine(m.Title, maxTitle) + "\n" + m.Text
}

// defused splits the openings of mentions and tags: @all, <@123>, <users/all>.
// An @ inside a word, as in a mail address, is left fit to be copied.
func defused(text string) string {
	var out strings.Builder
	previous := ' '
	for _, r := range text {
		out.WriteRune(r)
		if r == '<' || r == '@' && (previous > unicode.MaxASCII || !isAlphanumeric(previous)) {
			out.WriteString(invisible)
		}
		previous = r
	}
	return out.String()
}

// fenced makes text a Markdown code block that it cannot close.
func fenced(text string) string {
	for strings.Contains(text, "``") {
		text = strings.ReplaceAll(text, "``", "`"+invisible+"`")
	}
	return "```\n" + defused(text) + "\n```"
}

// slackEscaped is enough because Slack writes every mention and link in angle brackets.
func slackEscaped(text string) string {
	return defused(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text))
}

// markdownEscaped is for a service that renders each line apart, so that no fence holds.
func markdownEscaped(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;",
		`\`, `\\`, "[", `\[`, "*", `\*`, "_", `\_`, "`", "\\`", "#", `\#`, "~", `\~`).Replace(text)
}

// folded breaks lines before the 998 bytes at which a mail server may refuse them.
func folded(text string) string {
	var out strings.Builder
	start := 0
	for _, r := range text {
		if r == '\n' {
			start = out.Len() + 1
		} else if out.Len()-start >= 990 {
			out.WriteByte('\n')
			start = out.Len()
		}
		out.WriteRune(r)
	}
	return out.String()
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
