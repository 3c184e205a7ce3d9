package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxDirs bounds the folders that a script with many branches may be in.
const maxDirs = 64

func (w *walker) call(n *syntax.CallExpr) {
	written := &Written{Plain: true}
	for _, a := range n.Assigns {
		written.Assignments = append(written.Assignments, w.source(a))
		w.during(func() { w.maybe = w.maybe || len(n.Args) > 0; w.assign(a) })
	}
	from := make([][]*Command, len(n.Args))
	for i, arg := range n.Args {
		from[i] = w.during(func() { w.walk(arg) })
		text, plain := w.asWritten(arg)
		written.Words, written.Plain = append(written.Words, text), written.Plain && plain
	}
	if w.via != nil {
		written = nil
	}
	before, reached := w.dirs, []string(nil)
	w.eachWay(func(e *expander) {
		var words []Word
		w.dirs = before
		for i, arg := range n.Args {
			words = append(words, holding(e.fields(arg), from[i])...)
		}
		c := &Command{Source: w.source(n), Written: written}
		w.run(c, words)
		if f, ok := w.functions[c.program]; ok {
			w.inside(c, func() { w.invoke(f, c.Args) })
		}
		reached = append(reached, w.dirs...)
	})
	w.moveTo(reached)
}

// run adds the command that words make, and all that it runs in turn.
func (w *walker) run(c *Command, words []Word) {
	if w.add(c); len(words) == 0 || w.spent() {
		return
	}
	name := words[0]
	c.program, c.Name, c.Args = name.Text, canonical(name.Text), words[1:]
	c.Options, c.Operands = permuted(c.Args, valued(c.Name))
	c.Files = c.files(w.dirs)
	w.charge(c)
	if !named(name) {
		if c.RunsDownload = anyDownloads(name.From); !c.RunsDownload {
			w.doubt(c.Source, "runs a command whose name is not in its text")
		}
		return
	}
	if c.vague() {
		w.doubt(c.Source, "takes what it is to do from a variable")
	}
	w.inside(c, func() { w.follow(c) })
}

// inside is for what c runs.
func (w *walker) inside(c *Command, f func()) {
	if w.depth == maxDepth {
		w.doubt(c.Source, "is nested too deeply to follow")
		return
	}
	w.during(func() { w.via = c; w.depth++; f() })
}

func (w *walker) invoke(f function, args []Word) {
	w.text = f.text
	w.setArguments(args)
	w.perhaps(func() { w.walk(f.body) })
}

func canonical(program string) string {
	name := strings.ToLower(path.Base(strings.TrimPrefix(program, "="))) // zsh looks up =rm
	switch name {
	case "grm", "gcp", "gmv", "gdd", "gsed", "gfind", "gchmod", "gchown", "gtar", "gtee", "gxargs", "genv", "gtimeout":
		return name[1:] // Homebrew's names for the GNU programs
	}
	return name
}

// named reports whether a word spells out a program's name, if not its folder.
func named(w Word) bool {
	base := w.Text[strings.LastIndexByte(w.Text, '/')+1:]
	if base != "[" && strings.ContainsAny(base, "*?[(\\") {
		return false
	}
	if !w.varies {
		return true
	}
	slash := strings.LastIndexByte(w.source, '/')
	return slash >= 0 && strings.Trim(w.source[slash+1:], `"'`) == base && !strings.ContainsAny(base, "$`)}")
}

// vague reports whether the words that tell a harmless use from a harmful one are unknown.
func (c *Command) vague() bool {
	switch c.Name {
	case "git", "systemctl":
		return len(c.Operands) > 0 && c.Operands[0].Open
	case "rm":
		return len(c.Args) > 1 && c.Args[0].splits
	}
	return false
}

// follow finds what c does to the shell, or runs in its turn.
func (w *walker) follow(c *Command) {
	switch c.Name {
	case "cd", "pushd", "popd":
		w.changeDir(c)
	case "set":
		if len(c.Args) > 0 && c.Args[0].Text == "--" {
			w.setArguments(c.Args[1:])
		}
	case "eval":
		_, words, _ := leading(c.Args, "", "")
		w.script(c, joined(words, " ").Text)
	case "command", "builtin":
		w.unwrap(c, wrapper{idle: "-v -V"}, c.Args)
	case "read", "readarray", "mapfile", "getopts":
		for _, name := range c.Operands {
			w.compute(name.Text)
		}
	case "source", ".":
		w.sourced = true
		w.runFile(c, c.Operands, w.script)
	default:
		w.apart(func() { w.spawned(c) })
	}
}

func (w *walker) changeDir(c *Command) {
	before := w.dirs
	switch last := len(w.left) - 1; {
	case c.Name == "popd" || c.Verb() == "-":
		if last >= 0 {
			w.dirs, w.left = w.left[last], w.left[:last:last]
		}
		if c.Name == "popd" {
			return
		}
	case len(c.Operands) == 0:
		w.dirs = []string{home()}
	default:
		w.enter(c.Operands[0])
	}
	w.left = append(slices.Clip(w.left), before)
}

func (w *walker) enter(dir Word) {
	var dirs []string
	for _, f := range files(w.dirs, Read, dir) {
		dirs = append(dirs, f.Path)
		w.expanded += len(f.Path)
	}
	w.moveTo(dirs)
}

func (w *walker) moveTo(dirs []string) {
	if len(dirs) == 0 {
		return
	}
	slices.Sort(dirs)
	if w.dirs = slices.Compact(dirs); len(w.dirs) > maxDirs {
		w.dirs = w.dirs[:maxDirs]
		w.doubt("cd", "could lead to too many folders to follow")
	}
}
