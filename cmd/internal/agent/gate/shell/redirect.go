package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func isInput(r *syntax.Redirect) bool {
	switch r.Op {
	case syntax.RdrIn, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return true
	}
	return false
}

// redirect adds a command for each thing that r could name, and returns those that
// a reader of it would get its input from.
func (w *walker) redirect(s *syntax.Stmt, r *syntax.Redirect, dirs []string) (added []*Command) {
	word, use := r.Word, Write
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		word, use = r.Hdoc, 0
	case syntax.WordHdoc:
		use = 0
	case syntax.RdrIn, syntax.DplIn:
		use = Read
	}
	if word == nil {
		return nil
	}
	from := w.during(func() { w.walk(word) })
	written, plain := w.asWritten(word)
	if (r.Op == syntax.DplOut || r.Op == syntax.DplIn) && strings.Trim(written, "0123456789-") == "" {
		return nil
	}
	if isProcess(word) {
		added = from
	}
	w.eachWay(func(e *expander) {
		target := e.target(r, word)
		target.From = append(target.From, from...)
		c := w.add(&Command{Source: w.source(s), Args: []Word{target}, Redirect: &Redirect{use, target.Text, plain}})
		if use != 0 && !isProcess(word) {
			c.Files = files(dirs, use, target)
			w.charge(c)
			w.remember(c, c.Feeds)
		}
		added = append(added, c)
	})
	return added
}

func (e *expander) target(r *syntax.Redirect, word *syntax.Word) Word {
	if word != r.Hdoc {
		return e.whole(word)
	}
	if end := r.Word.Lit(); end == "" || strings.Contains(end, `\`) { // quoted, so nothing expands
		return Word{Text: word.Lit()}
	}
	return e.whole(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Left: word.Pos(), Right: word.End(), Parts: word.Parts}}})
}

func isProcess(word *syntax.Word) bool {
	if len(word.Parts) == 0 {
		return false
	}
	_, ok := word.Parts[0].(*syntax.ProcSubst)
	return ok
}

// remember notes what is in the files that c writes, in case the script then runs one.
func (w *walker) remember(c *Command, sources []*Command) {
	for _, f := range c.Files {
		if f.Use == Write && f.Path != "/dev/null" {
			if w.written == nil {
				w.written = map[string][]*Command{}
			}
			w.expanded += len(sources)
			w.written[f.Path] = append(w.written[f.Path], sources...)
		}
	}
}
