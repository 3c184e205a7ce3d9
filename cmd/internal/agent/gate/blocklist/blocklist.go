// Package blocklist is the table of commands that always wait for a person, and the
// matching of it. It must not know of the user's rules.
package blocklist

import (
	"slices"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
)

// An Entry is one kind of harm.
type Entry struct {
	ID          string
	Description string // continues a sentence that starts with the command
	Example     string
	patterns    []pattern // any of which will do
}

// A pattern matches a command of which all that it says is true. Each string lists
// alternatives, as shell.Among reads them.
type pattern struct {
	programs, except       string
	verbs                  string // the first operand
	with, andWith, without string // options, in any order or spelling
	args, andArgs          string // any argument
	calls                  string // in inline code
	elevated               bool
	uses                   shell.Use // of a file that is…
	in                     place     // …here
	does                   func(*shell.Command) bool
}

// Entries returns the blocklist.
func Entries() []Entry { return slices.Clone(entries) }

// A Setting is the paths that matter to one call.
type Setting struct {
	Workspace string // not the system's, even if it lies under /var or /usr
	Policy    string // its file, if there is one
}

// Match returns the first command that is on the blocklist, and its entry, or a nil
// command. The entries whose ids are in off do not count.
func Match(commands []*shell.Command, s Setting, off []string) (*shell.Command, Entry) {
	m := machine{Setting: s}
	for _, c := range commands {
		if len(c.Args) == 1 && c.Args[0].Text == "--help" {
			continue
		}
		for _, e := range entries {
			if !slices.Contains(off, e.ID) && slices.ContainsFunc(e.patterns, func(p pattern) bool { return p.matches(c, &m) }) {
				return c, e
			}
		}
	}
	return nil, Entry{}
}

func (p pattern) matches(c *shell.Command, m *machine) bool {
	switch {
	case p.elevated && !c.Elevated,
		p.programs != "" && !shell.Among(c.Name, p.programs),
		shell.Among(c.Name, p.except),
		p.verbs != "" && !shell.Among(c.Verb(), p.verbs),
		p.with != "" && !c.Has(p.with),
		p.andWith != "" && !c.Has(p.andWith),
		p.without != "" && c.Has(p.without),
		p.args != "" && !hasArg(c, p.args),
		p.andArgs != "" && !hasArg(c, p.andArgs),
		p.calls != "" && !makesCall(c.Code, p.calls),
		p.uses != 0 && !slices.ContainsFunc(c.Files, func(f shell.File) bool { return f.Use&p.uses != 0 && m.holds(p.in, f) }):
		return false
	}
	return p.does == nil || p.does(c)
}

func hasArg(c *shell.Command, patterns string) bool {
	return slices.ContainsFunc(c.Args, func(arg shell.Word) bool { return shell.Among(arg.Text, patterns) })
}
