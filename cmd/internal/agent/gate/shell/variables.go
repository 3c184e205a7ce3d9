package shell

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// values returns all that a variable or a substitution may stand for: at least one thing.
func (e *expander) values(part syntax.WordPart) (values []Word) {
	switch p := part.(type) {
	case *syntax.ParamExp:
		values = e.parameter(p)
	case *syntax.CmdSubst:
		values = e.output(p)
	}
	if len(values) == 0 {
		return []Word{{Text: e.source(part), Open: true}}
	}
	return values
}

func (e *expander) parameter(p *syntax.ParamExp) []Word {
	if p.Param == nil || p.Excl || p.Length || p.Slice != nil || p.Repl != nil {
		return nil
	}
	values := e.variable(p.Param.Value)
	if p.Exp == nil {
		return values
	}
	switch p.Exp.Op {
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return values
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull,
		syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		if len(values) == 0 {
			values = []Word{{Text: e.source(p), Open: true}}
		}
		if p.Exp.Word != nil {
			inner := *e
			values = append(slices.Clip(values), inner.whole(p.Exp.Word))
		}
		return values
	}
	return nil
}

// output knows the two substitutions that scripts most often make paths from.
func (e *expander) output(p *syntax.CmdSubst) []Word {
	switch strings.Trim(e.source(p), "$()` ") {
	case "pwd":
		return e.variable("PWD")
	case "mktemp", "mktemp -d":
		return []Word{{Text: os.TempDir() + "/tmp.XXXXXX"}}
	}
	return nil
}

func (w *walker) variable(name string) (values []Word) {
	if values, ok := w.variables[name]; ok {
		return values
	}
	switch name {
	case "HOME":
		return []Word{{Text: home()}}
	case "TMPDIR":
		return []Word{{Text: os.TempDir()}}
	case "IFS":
		return []Word{{Text: " " + boundary + " "}}
	case "PWD":
		for _, dir := range w.dirs {
			values = append(values, Word{Text: dir})
		}
		return values
	}
	return w.inherited(name)
}

// set adds to what a variable may hold, unless the old value is surely gone.
func (w *walker) set(name string, values ...Word) {
	if w.maybe {
		values = slices.Concat(w.variable(name), values)
	}
	if w.variables == nil {
		w.variables = map[string][]Word{}
	}
	w.expanded += len(values)
	w.variables[name] = values
}

// compute is for a variable that gets its value as the script runs.
func (w *walker) compute(name string) { w.set(name, Word{Text: "$" + name, Open: true}) }

func (w *walker) assign(a *syntax.Assign) {
	from := w.during(func() { w.children(a) })
	if a.Name == nil || a.Naked {
		return
	}
	var values []Word
	w.eachWay(func(e *expander) {
		var fields []Word
		if a.Append {
			fields = slices.Clone(w.variable(a.Name.Value))
		}
		if a.Value != nil {
			fields = append(fields, e.whole(a.Value))
		}
		separator := ""
		if a.Array != nil {
			separator = boundary
			for _, elem := range a.Array.Elems {
				if elem.Value != nil {
					fields = append(fields, e.fields(elem.Value)...)
				}
			}
		}
		value := joined(fields, separator)
		value.From = append(value.From, from...)
		w.expanded += len(value.Text)
		values = append(values, value)
	})
	w.set(a.Name.Value, values...)
}

func (w *walker) iterate(n *syntax.WordIter) {
	var values []Word
	for _, item := range n.Items {
		from := w.during(func() { w.walk(item) })
		w.eachWay(func(e *expander) { values = append(values, holding(e.fields(item), from)...) })
	}
	delete(w.variables, n.Name.Value)
	w.set(n.Name.Value, values...)
}

func holding(words []Word, from []*Command) []Word {
	for i := range words {
		words[i].From = append(slices.Clip(words[i].From), from...)
	}
	return words
}

// setArguments gives $@ and $1 to $9 their values.
func (w *walker) setArguments(args []Word) {
	bind := func(name string, values ...Word) {
		delete(w.variables, name)
		w.set(name, values...)
	}
	bind("@", joined(args, boundary))
	bind("*", joined(args, " "))
	for i := range 9 {
		bind(strconv.Itoa(i+1), args[min(i, len(args)):min(i+1, len(args))]...)
	}
}
