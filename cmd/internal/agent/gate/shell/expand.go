package shell

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// boundary parts the fields in an expansion. No argument can hold it.
const boundary = "\x00"

// An expander expands words for one choice among the values that variables may have.
type expander struct {
	*walker
	choice, choices int
	word            Word // what is known so far of the word at hand
}

// eachWay calls f until every variable that it expands has had each of its values.
func (w *walker) eachWay(f func(*expander)) {
	for e := (expander{walker: w, choices: 1}); e.choice < e.choices && !w.spent(); e.choice++ {
		f(&e)
	}
}

// fields returns the arguments that word becomes.
func (e *expander) fields(word *syntax.Word) (fields []Word) {
	e.word = Word{source: e.source(word)}
	braced := &syntax.Word{Parts: slices.Clone(word.Parts)}
	if braces(word) > maxBraces { // splitting takes far more than linear time
		e.doubt(e.word.source, "has too many braces to expand")
	} else {
		syntax.SplitBraces(braced)
	}
	for _, text := range e.parts(braced.Parts, false) {
		if strings.HasPrefix(e.word.source, "~") {
			text = atHome(text)
		}
		for field := range strings.SplitSeq(text, boundary) {
			if e.word.Text = field; field != "" || !e.word.varies || strings.Contains(e.word.source, `"`) {
				fields = append(fields, e.word)
			}
		}
	}
	return fields
}

func braces(word *syntax.Word) (n int) {
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			n += strings.Count(lit.Value, "{")
		}
	}
	return n
}

// whole returns word where the shell does not split it.
func (e *expander) whole(word *syntax.Word) Word { return joined(e.fields(word), " ") }

func joined(words []Word, separator string) Word {
	all := Word{Text: strings.Join(texts(words), separator)}
	for _, w := range words {
		all.Open, all.From = all.Open || w.Open, append(all.From, w.From...)
	}
	return all
}

// parts returns more than one text only for braces.
func (e *expander) parts(parts []syntax.WordPart, quoted bool) []string {
	const copied = 100 // bytes that it takes as long to copy as one to expand
	all := []string{""}
	for _, part := range parts {
		var longer []string
		ends := e.part(part, quoted)
		for _, start := range all {
			for _, end := range ends {
				if e.expanded += len(end) + 1 + len(start)/copied; len(all) > 1 || len(ends) > 1 {
					e.expanded += len(start) + 100 // a new word costs more than its text
				}
				if e.spent() {
					return []string{""}
				}
				longer = append(longer, start+end)
			}
		}
		all = longer
	}
	return all
}

func (e *expander) part(part syntax.WordPart, quoted bool) (texts []string) {
	switch p := part.(type) {
	case *syntax.Lit:
		return []string{unescape(p.Value, quoted)}
	case *syntax.SglQuoted:
		if p.Dollar {
			return []string{decode(p.Value)}
		}
		return []string{p.Value}
	case *syntax.DblQuoted:
		return e.parts(p.Parts, true)
	case *syntax.BraceExp: // of a range, the two ends will do
		for _, elem := range p.Elems {
			texts = append(texts, e.parts(elem.Parts, quoted)...)
		}
		return texts
	}
	values := e.values(part)
	e.choices = max(e.choices, len(values))
	v := values[e.choice%len(values)]
	e.expanded += len(v.From)
	e.word.varies, e.word.Open, e.word.From = true, e.word.Open || v.Open, append(e.word.From, v.From...)
	switch {
	case quoted:
	case v.Open:
		e.word.splits = e.word.splits || strings.HasPrefix(e.word.source, e.source(part))
	default:
		v.Text = strings.Join(strings.Fields(v.Text), boundary)
	}
	return []string{v.Text}
}

func unescape(text string, quoted bool) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// decode reads the escapes of $'…' and printf, as far as Go shares them.
func decode(text string) string {
	var b strings.Builder
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, '\'')
		if err != nil {
			r, rest = rune(text[0]), text[1:]
		}
		b.WriteRune(r)
		text = rest
	}
	return b.String()
}

func atHome(text string) string {
	user, _, _ := strings.Cut(text, "/")
	switch {
	case user == "~":
		return home() + text[1:]
	case strings.HasPrefix(user, "~"):
		return "/home/" + text[1:]
	}
	return text
}

func home() string {
	if dir, err := os.UserHomeDir(); err == nil {
		return dir
	}
	return "/home/user"
}

// asWritten returns a word without its quotes, and whether that is all there is to it.
// Otherwise the shell will expand it, and it is returned as it stands.
func (w *walker) asWritten(word *syntax.Word) (text string, plain bool) {
	for _, part := range word.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			if strings.ContainsAny(p.Value, `\*?[{`) || strings.HasPrefix(p.Value, "~") {
				return w.source(word), false
			}
			text += p.Value
		case *syntax.SglQuoted:
			if p.Dollar {
				return w.source(word), false
			}
			text += p.Value
		case *syntax.DblQuoted:
			inner := (&syntax.Word{Parts: p.Parts}).Lit()
			if inner == "" && len(p.Parts) > 0 {
				return w.source(word), false
			}
			text += inner
		default:
			return w.source(word), false
		}
	}
	return text, true
}
