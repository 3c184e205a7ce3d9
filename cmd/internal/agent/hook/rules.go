package hook

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
	"github.com/walle/walle/internal/toolrule"
)

// A rule keeps its text, to be quoted as the user wrote it.
type rule struct {
	toolrule.Rule
	text string
}

// parseRules returns a rule for each choice of paths or hosts. It leaves out what is
// not a rule, which spec has refused already.
func parseRules(texts []string) (rules []rule) {
	for _, text := range texts {
		r, err := toolrule.Parse(strings.TrimSpace(text))
		if err != nil {
			continue
		}
		if r.Tool = toolrule.ToolName(r.Tool); r.Globs() {
			rules = append(rules, rule{r, text}.choices()...)
		} else {
			rules = append(rules, rule{r, text})
		}
	}
	return rules
}

func (r rule) choices() (rules []rule) {
	for _, choice := range r.Choices() {
		rules = append(rules, rule{choice, r.text})
	}
	return rules
}

// covers reports whether the rule is about a tool. Read covers searching, and Edit
// and Write are one, since Codex has a single tool for both.
func (r rule) covers(tool string) bool {
	switch r.Tool {
	case tool:
		return true
	case "Read":
		return useOf(tool) == shell.Read
	case "Edit", "Write":
		return useOf(tool) == shell.Write
	}
	return strings.HasPrefix(r.Tool, "mcp__") && (strings.HasPrefix(tool, r.Tool+"__") || shell.Wildcard(r.Tool, tool))
}

// useOf returns what a tool does with the paths in its input, or 0 if it takes none.
func useOf(tool string) shell.Use {
	switch tool {
	case "Read", "Glob", "Grep":
		return shell.Read
	case "Edit", "Write", "NotebookEdit":
		return shell.Write
	}
	return 0
}

func rulesFor(rules []rule, tool string) []rule {
	return slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return !r.covers(tool) })
}

// first returns the text of the first rule for tool whose pattern is empty or matches.
func first(rules []rule, tool string, matches func(pattern string) bool) (text string, ok bool) {
	for _, r := range rules {
		if r.covers(tool) && (r.Pattern == "" || matches(r.Pattern)) {
			return r.text, true
		}
	}
	return "", false
}

// whole finds a rule for every use of tool.
func whole(rules []rule, tool string) (text string, ok bool) {
	return first(rules, tool, func(string) bool { return false })
}

// Tools returns the tools that rules name.
func Tools(rules []string) (tools []string) {
	for _, r := range parseRules(rules) {
		tools = append(tools, r.Tool)
	}
	return tools
}

// Offers reports whether rules allow any use of a tool. Nil rules allow everything.
func Offers(rules []string, tool string) bool {
	return rules == nil || len(rulesFor(parseRules(rules), tool)) > 0
}

// Allowed reports whether tools, a job's permissions.tools, allow c. Nil allows
// everything. It judges what a call says, and not what a program then does.
func Allowed(tools []string, c Call) bool {
	if tools == nil {
		return true
	}
	_, ok := Parse(c).AllowedBy(tools)
	return ok
}

const maxPath = 4096 // no system opens a longer one

// Parsed is a call that is ready to be held against rules.
type Parsed struct {
	Call                // with both of its folders filled in
	Script shell.Script // for a file tool, one command to a path
	Err    error        // why the input cannot be read
}

// Parse reads a call's input.
func Parse(c Call) Parsed {
	dir, _ := filepath.Abs(cmp.Or(c.Dir, c.Root))
	c.Tool, c.Dir, c.Root = toolrule.ToolName(c.Tool), dir, cmp.Or(c.Root, dir)
	p := Parsed{Call: c}
	switch use := useOf(c.Tool); {
	case c.Tool == "":
		p.Err = errors.New("it names no tool")
	case c.Tool == "Bash":
		p.Script, p.Err = shell.Parse(c.Input, dir, c.Env)
	case c.Tool == "PowerShell":
		p.Err = errors.New("walle does not read PowerShell")
	case use != 0:
		for path := range strings.SplitSeq(c.Input, "\n") {
			if path == "" || len(path) > maxPath {
				p.Err = fmt.Errorf("it needs a path of 1 to %d bytes", maxPath)
			}
			p.Script.Commands = append(p.Script.Commands, shell.Touch(use, path, dir))
		}
	}
	return p
}

// Bookkeeping reports whether the call only keeps the agent's own notes, and needs no rule.
func (p Parsed) Bookkeeping() bool {
	return shell.Among(p.Tool, "TodoWrite TaskCreate TaskUpdate TaskGet TaskList ToolSearch")
}

// AllowedBy reports whether rules allow all of the call, and returns the first that it needed.
func (p Parsed) AllowedBy(texts []string) (text string, ok bool) {
	rules := parseRules(texts)
	if text, ok := whole(rules, p.Tool); ok || p.Bookkeeping() {
		return text, true
	}
	switch {
	case p.Err != nil:
		return "", false
	case p.Tool == "Bash":
		return p.scriptAllowed(rules)
	case p.Tool == "WebFetch":
		return p.eachAllowed(rules, domainMatches)
	case useOf(p.Tool) != 0:
		return p.eachAllowed(rules, p.allowsPath)
	}
	return "", false
}

// Unallowed returns the first part of the call that rules do not allow, or else all of it.
func (p Parsed) Unallowed(texts []string) string {
	if _, c := p.commandsAllowed(parseRules(texts)); c != nil {
		return c.Source
	}
	return p.Input
}

func (p Parsed) eachAllowed(rules []rule, matches func(pattern, line string) bool) (needed string, ok bool) {
	for line := range strings.SplitSeq(p.Input, "\n") {
		text, ok := first(rules, p.Tool, func(pattern string) bool { return matches(pattern, line) })
		if !ok {
			return "", false
		}
		needed = cmp.Or(needed, text)
	}
	return needed, true
}
