package evidence

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/model/words"
)

// A line is a line of output that is not blank.
type line struct {
	number int // from 1
	text   string
}

// split gives the lines as a terminal would show them, with the events of
// `go test -json` replaced by the text that they carry.
func split(text string) []line {
	var lines []line
	number, partial := 0, ""
	for raw := range strings.Lines(text) {
		number++
		if strings.HasPrefix(raw, `{"Time":`) || strings.HasPrefix(raw, `{"ImportPath":`) || strings.HasPrefix(raw, `{"Action":`) {
			var event struct{ Output string }
			if json.NewDecoder(strings.NewReader(raw)).Decode(&event) == nil {
				// A long line comes in several events.
				if raw = partial + event.Output; !strings.HasSuffix(raw, "\n") {
					partial = words.Cut(raw, maxError)
					continue
				}
				partial = ""
			}
		}
		if raw = output.Plain([]byte(raw)); raw != "" {
			lines = append(lines, line{number, words.Cut(raw, maxError)})
		}
	}
	return lines
}

func join(lines []line) string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.text
	}
	return strings.Join(texts, "\n")
}

// A pattern is compiled when first used, since most runs of walle need none.
type pattern struct {
	expr  string
	needs []string // if any, every match has one of them, which spares a slow pattern most lines

	once     sync.Once
	compiled *regexp.Regexp
}

// lazy is plain enough for the compiler to lay out its results, so they cost nothing at init.
func lazy(expr string, needs ...string) *pattern { return &pattern{expr: expr, needs: needs} }

func (p *pattern) re() *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.expr) })
	return p.compiled
}

func (p *pattern) in(text string) bool {
	has := func(word string) bool { return strings.Contains(text, word) }
	return (p.needs == nil || slices.ContainsFunc(p.needs, has)) && p.re().MatchString(text)
}

func (p *pattern) groups(text string) []string { return p.re().FindStringSubmatch(text) }

// index gives the first line that matches, or -1.
func (p *pattern) index(lines []line) int {
	return slices.IndexFunc(lines, func(l line) bool { return p.in(l.text) })
}

// before gives the lines up to the first that matches.
func (p *pattern) before(lines []line) []line {
	if i := p.index(lines); i >= 0 {
		return lines[:i]
	}
	return lines
}

// places gives the place in each line that matches: the first two groups that
// are not empty.
func (p *pattern) places(lines []line) []Place {
	var places []Place
	for _, l := range lines {
		if m := p.groups(l.text); m != nil {
			m = slices.DeleteFunc(m[1:], func(group string) bool { return group == "" })
			places = append(places, place(m[0], m[1]))
		}
	}
	return places
}

func place(file, number string) Place {
	n, _ := strconv.Atoi(number) // 0, which is no place, if it is not a number
	return Place{file, n}
}

// A section is a heading, as the groups of its pattern, and the lines under it.
type section struct {
	head   line
	groups []string
	body   []line
}

// sections cuts lines at each heading. A body runs to the next heading or to a
// line that matches end. No line is in two, which keeps the readers linear.
func sections(lines []line, heading, end *pattern) []section {
	var all []section
	for i := heading.index(lines); i >= 0; i = heading.index(lines) {
		head := lines[i]
		lines = lines[i+1:]
		all = append(all, section{head, heading.groups(head.text), end.before(heading.before(lines))})
	}
	return all
}

// or gives message, or the heading if there is none.
func (s section) or(message []line) []line {
	if len(message) == 0 {
		return []line{s.head}
	}
	return message
}
