// Package shell finds the commands that a script would run, however they are nested
// or wrapped, and the files that they name. It must not run or judge any of them, nor
// look at a file.
package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The limits bound the work that any text can cause.
const (
	maxScript   = 100_000   // bytes
	maxExpanded = 4_000_000 // bytes, in all words and paths once they are expanded
	maxCommands = 5000
	maxBraces   = 64 // in one word
	maxDepth    = 16 // wrappers, inner scripts and function calls, one in another
)

// A Script is all that some shell text would run.
type Script struct {
	Commands []*Command
	// Doubt is set if the script runs something that cannot be known from its text.
	Doubt *Doubt
	// Unset is set if the harm that a command can do turns on a variable that nothing sets.
	Unset *Doubt
	// Rebinds is set if its syntax can change what a name runs, or evaluate a variable as code.
	Rebinds bool
}

// A Doubt is a part of a script that cannot be resolved.
type Doubt struct {
	Source string
	Why    string // continues a sentence that starts with Source
}

// A Command is one run of a program. A redirection is a Command too, without a name:
// it feeds, or is fed by, the commands that it applies to.
type Command struct {
	Source   string // for a person to read
	Name     string // without its folder, and in lower case since macOS ignores case
	Args     []Word
	Options  []Option
	Operands []Word
	Files    []File

	Written  *Written   // nil unless it stands in the script's own text
	Redirect *Redirect  // nil unless it is one
	Via      *Command   // the wrapper, shell or function that runs it
	Feeds    []*Command // all whose output can reach its stdin

	Code         []string // what an interpreter other than a shell is given to run
	RunsDownload bool     // it takes for code what was fetched from the network
	Elevated     bool     // it runs as another user
	Remote       bool     // it runs on another machine, or in a container

	program string // the name with its folder
}

// Written is a command as it was typed: quotes are gone, but nothing is expanded.
type Written struct {
	Assignments []string
	Words       []string
	Plain       bool // the shell will expand none of the words
}

// A Redirect is a file or a text on a command's input or output.
type Redirect struct {
	Use    Use    // none for a here-document or here-string
	Target string // the path or the text
	Plain  bool
}

// A Word is an argument, expanded as far as the script's text allows.
type Word struct {
	Text string     // what is not known stays as it was written
	Open bool       // some of it is not known
	From []*Command // those whose output is in it

	source string
	varies bool // it holds a variable or a substitution, known or not
	splits bool // it starts with something unknown and unquoted, so it may be many words
}

// Parse reads text, as bash would in the folder dir and with env, which may be nil.
func Parse(text, dir string, env Env) (Script, error) {
	if len(text) > maxScript {
		return Script{}, fmt.Errorf("it is over %d bytes long", maxScript)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return Script{}, err
	}
	if len(file.Stmts) == 0 {
		return Script{}, errors.New("it is empty")
	}
	w := walker{scope: scope{text: text}, dirs: []string{dir}, env: env}
	w.walk(file)
	if w.spent() {
		return Script{}, fmt.Errorf("once expanded, it comes to over %d commands or %d bytes", maxCommands, maxExpanded)
	}
	w.Unset = w.unset()
	return w.Script, nil
}

// Spellings returns the lines by which a rule might mean c: as it is, without the
// program's folder, and without the options that come before its first operand.
func (c *Command) Spellings() []string {
	if c.Name == "" {
		return nil
	}
	line := func(name string, args []Word) string {
		return strings.Join(append([]string{name}, texts(args)...), " ")
	}
	lines := []string{line(c.program, c.Args), line(c.Name, c.Args)}
	if rest := c.fromVerb(); len(rest) > 0 {
		lines = append(lines, line(c.Name, rest))
	}
	if w := c.Written; w != nil {
		lines = append(lines, strings.Join(w.Words, " "), strings.Join(slices.Concat(w.Assignments, w.Words), " "))
	}
	return lines
}

// Verb returns the first operand, which for many programs says what to do.
func (c *Command) Verb() string {
	if len(c.Operands) == 0 {
		return ""
	}
	return c.Operands[0].Text
}

// Sources returns the commands whose output reaches c, on stdin or in an argument.
func (c *Command) Sources() []*Command {
	sources := slices.Clip(c.Feeds)
	for _, arg := range c.Args {
		sources = append(sources, arg.From...)
	}
	return sources
}

func texts(words []Word) (all []string) {
	for _, w := range words {
		all = append(all, w.Text)
	}
	return all
}
