package hook

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
)

// scriptAllowed needs every command to be allowed, however deep it is in pipes, lists
// and substitutions. A rule for a wrapper, such as sudo, allows whatever that runs.
func (p Parsed) scriptAllowed(rules []rule) (needed string, ok bool) {
	if p.Script.Rebinds || len(rulesFor(rules, "Bash"))+len(rulesFor(rules, "Read")) == 0 {
		return "", false
	}
	needed, refused := p.commandsAllowed(rules)
	return needed, refused == nil
}

func (p Parsed) commandsAllowed(rules []rule) (needed string, refused *shell.Command) {
	moved := false // it has changed folder, so a relative path could be anywhere
	for _, c := range p.Script.Commands {
		text, ok := "", true
		switch {
		case c.Written != nil:
			text, ok = commandAllowed(rules, c.Written)
		case c.Redirect != nil && c.Via == nil:
			text, ok = p.redirectAllowed(rules, c.Redirect, moved)
		}
		if !ok {
			return "", c
		}
		needed, moved = cmp.Or(needed, text), moved || c.Name == "cd" || c.Name == "pushd"
	}
	return needed, nil
}

func commandAllowed(rules []rule, c *shell.Written) (text string, ok bool) {
	assigned := slices.DeleteFunc(slices.Clone(c.Assignments), func(assignment string) bool {
		name, _, _ := strings.Cut(assignment, "=")
		return harmlessVariable(name)
	})
	inner := unwrap(c.Words)
	line := func(words []string) string { return strings.Join(slices.Concat(assigned, words), " ") }
	text, ok = first(rules, "Bash", func(pattern string) bool {
		return commandMatches(pattern, line(c.Words)) || len(inner) > 0 && commandMatches(pattern, line(inner))
	})
	switch {
	case ok || len(inner) == 0 || len(assigned) > 0:
		return text, ok
	case onlyReads(inner, c.Plain):
		return whole(rules, "Read")
	}
	return "", inert(inner[0])
}

// redirectAllowed takes output to a file for an edit of it.
func (p Parsed) redirectAllowed(rules []rule, r *shell.Redirect, moved bool) (text string, ok bool) {
	switch {
	case r.Use == 0, r.Plain && r.Target == "/dev/null":
		return "", true
	case strings.HasPrefix(r.Target, "/dev/tcp/"), strings.HasPrefix(r.Target, "/dev/udp/"):
		return "", false
	}
	known := r.Plain && r.Target != "" && (!moved || filepath.IsAbs(r.Target))
	return first(rules, toolFor(r.Use), func(pattern string) bool { return known && p.allowsPath(pattern, r.Target) })
}

func toolFor(use shell.Use) string {
	if use == shell.Read {
		return "Read"
	}
	return "Edit"
}

// OnlyReads reports whether the call is known to change nothing.
func (p Parsed) OnlyReads() bool {
	if p.Tool != "Bash" {
		return useOf(p.Tool) == shell.Read || p.Tool == "WebSearch" || p.Bookkeeping()
	}
	_, ok := p.AllowedBy(append(harmlessCommands(), "Read"))
	return ok
}
