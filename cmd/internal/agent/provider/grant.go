package provider

import (
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/hook"
)

// Grant returns the rules for the tools that a launch may use, or nil for all.
func (r Request) Grant() []string {
	readOnly := []string{"Read", "Glob", "Grep", "WebFetch", "WebSearch"}
	switch {
	case r.Question:
		return []string{}
	case r.Plan && r.Tools == nil:
		return readOnly
	case r.Plan:
		return slices.DeleteFunc(slices.Clone(r.Tools), func(rule string) bool {
			return !slices.ContainsFunc(readOnly, func(tool string) bool { return hook.Offers([]string{rule}, tool) })
		})
	}
	return r.Tools
}

func usesMCP(rules []string) bool {
	return rules == nil || slices.ContainsFunc(rules, func(rule string) bool { return strings.HasPrefix(rule, "mcp__") })
}
