// Package toolrule reads the rules that name an agent's tool calls, in the syntax of
// Claude Code's permissions, and lists the ids of the built-in blocklist. It must
// not judge an actual call.
package toolrule

import (
	"fmt"
	"slices"
	"strings"
)

// A Rule is written Tool or Tool(Pattern).
type Rule struct {
	Tool    string // may hold stars, as in mcp__server__*
	Pattern string // empty for any input
}

// Parse returns the rule that text spells. Spellings that mean the same come out the
// same: Tool(*) as Tool, and a command that ends in ":*" as one that ends in " *".
func Parse(text string) (Rule, error) {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	tool, rest, hasPattern := strings.Cut(text, "(")
	pattern, closed := strings.CutSuffix(rest, ")")
	switch {
	case tool != "*" && (strings.IndexAny(tool, letters) != 0 || strings.Trim(tool, letters+"0123456789_-.*") != ""):
		return Rule{}, fmt.Errorf("%q does not start with a tool's name; write a rule such as Read or Bash(git status *)", text)
	case hasPattern && (!closed || !balanced(pattern)):
		return Rule{}, fmt.Errorf("the parentheses of %q do not pair up; write one rule, such as Bash(git status *)", text)
	case hasPattern && strings.TrimSpace(pattern) == "":
		return Rule{}, fmt.Errorf("%q has an empty pattern; write %s for any input", text, tool)
	}
	r := Rule{Tool: tool}
	if pattern != "*" {
		r.Pattern = r.plain(pattern)
	}
	return r, nil
}

func (r Rule) plain(pattern string) string {
	if prefix, ok := strings.CutSuffix(pattern, ":*"); ok && ToolName(r.Tool) == "Bash" {
		return prefix + " *"
	}
	return pattern
}

// Globs reports whether the rule's pattern is for paths or hosts, so that its braces
// always hold choices. In a command they may be meant as they are written.
func (r Rule) Globs() bool { return r.paths() || ToolName(r.Tool) == "WebFetch" }

func (r Rule) paths() bool {
	return slices.Contains([]string{"Read", "Glob", "Grep", "Edit", "Write", "NotebookEdit"}, ToolName(r.Tool))
}

// balanced tells a pattern from several rules run together, as in "Bash(a), Bash(b)".
func balanced(pattern string) bool {
	depth := 0
	for _, r := range pattern {
		switch r {
		case '(':
			depth++
		case ')':
			if depth--; depth < 0 {
				return false
			}
		}
	}
	return depth == 0
}
