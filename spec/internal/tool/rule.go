// Package tool reads and compares tool rules, in the syntax of Claude Code's
// permissions. It must not judge an actual call.
package tool

import "strings"

// A Rule is written Name or Name(Specifier).
type Rule struct{ Name, Specifier string }

// Parse returns the rule that text spells, if it spells one.
func Parse(text string) (Rule, bool) {
	name, rest, hasSpecifier := strings.Cut(text, "(")
	specifier, closed := strings.CutSuffix(rest, ")")
	if hasSpecifier && (!closed || strings.TrimSpace(specifier) == "" || !balanced(specifier)) {
		return Rule{}, false
	}
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if strings.IndexAny(name, letters) != 0 || strings.Trim(name, letters+"0123456789_-.*") != "" {
		return Rule{}, false
	}
	return Rule{name, specifier}, true
}

// balanced tells a specifier from several rules run together, as in "Bash(a), Bash(b)".
func balanced(specifier string) bool {
	depth := 0
	for _, r := range specifier {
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
