package hook

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/workspace"
)

// A rule is Tool or Tool(pattern).
type rule struct {
	tool    string
	pattern string // empty for any input
}

func parseRule(text string) rule {
	tool, pattern, _ := strings.Cut(strings.TrimSpace(text), "(")
	if pattern = strings.TrimSuffix(pattern, ")"); pattern == "*" {
		pattern = ""
	}
	return rule{ToolName(tool), pattern}
}

// covers reports whether the rule is about a tool. Read covers searching, and Edit
// and Write are one, since Codex has a single tool for both.
func (r rule) covers(tool string) bool {
	switch r.tool {
	case tool:
		return true
	case "Read":
		return tool == "Glob" || tool == "Grep"
	case "Edit", "Write":
		return tool == "Edit" || tool == "Write" || tool == "NotebookEdit"
	}
	return strings.HasPrefix(r.tool, "mcp__") && (strings.HasPrefix(tool, r.tool+"__") || wildcard(r.tool, ".*", tool))
}

// Tools returns the tools that rules name.
func Tools(rules []string) (tools []string) {
	for _, text := range rules {
		tools = append(tools, parseRule(text).tool)
	}
	return tools
}

// Offers reports whether rules allow any use of a tool. Nil rules allow everything.
func Offers(rules []string, tool string) bool {
	return rules == nil || len(patternsFor(rules, tool)) > 0
}

func patternsFor(rules []string, tool string) (patterns []string) {
	for _, text := range rules {
		if r := parseRule(text); r.covers(tool) {
			patterns = append(patterns, r.pattern)
		}
	}
	return patterns
}

// Allowed reports whether tools, a job's permissions.tools, allow c. Nil allows
// everything. It judges what a call says, and not what a program then does.
func Allowed(tools []string, c Call) bool {
	patterns := patternsFor(tools, c.Tool)
	if tools == nil || slices.Contains(patterns, "") {
		return true
	}
	switch c.Tool {
	case "TodoWrite", "ToolSearch": // the agent's own notes
		return true
	case "Bash":
		return scriptAllowed(tools, c)
	case "Read", "Glob", "Grep", "Edit", "Write", "NotebookEdit":
		return eachMatches(c.Input, patterns, func(pattern, path string) bool { return pathMatches(pattern, path, c) })
	case "WebFetch":
		return eachMatches(c.Input, patterns, domainMatches)
	}
	return false
}

func eachMatches(lines string, patterns []string, matches func(pattern, line string) bool) bool {
	for line := range strings.SplitSeq(lines, "\n") {
		if line == "" || !slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, line) }) {
			return false
		}
	}
	return true
}

// wildcard matches text against a pattern in which a star stands for the expression star.
func wildcard(pattern, star, text string) bool {
	ok, _ := regexp.MatchString("(?s)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, star)+"$", text)
	return ok
}

func domainMatches(pattern, address string) bool {
	domain, ok := strings.CutPrefix(strings.ToLower(pattern), "domain:")
	u, err := url.Parse(address)
	if !ok || err != nil || u.Hostname() == "" {
		return false
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if parent, ok := strings.CutPrefix(domain, "*."); ok {
		_, above, _ := strings.Cut(host, ".")
		return wildcard(parent, "[^.]*", above) || strings.HasSuffix(host, "."+parent)
	}
	return domain == "*" || wildcard(strings.TrimSuffix(domain, "."), "[^.]*", host)
}

// pathMatches reads pattern as gitignore does, but with //x absolute and ~/x at
// home. A link must lead to a path that matches.
func pathMatches(pattern, path string, c Call) bool {
	root := cmp.Or(c.Root, c.Dir)
	switch {
	case strings.HasPrefix(pattern, "//"):
		root = "/"
	case strings.HasPrefix(pattern, "~/"):
		root, _ = os.UserHomeDir()
		pattern = pattern[1:]
	case !strings.Contains(strings.TrimSuffix(pattern, "/"), "/"):
		pattern = "**/" + pattern
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(cmp.Or(c.Dir, c.Root), path)
	}
	below, err := filepath.Rel(workspace.Resolve(root), workspace.Resolve(path))
	if err != nil || !filepath.IsLocal(below) {
		return false
	}
	return segmentsMatch(strings.Split(strings.Trim(filepath.Clean(pattern), "/"), "/"), strings.Split(below, "/"))
}

// segmentsMatch takes all that is inside a matching folder as matching too.
func segmentsMatch(pattern, path []string) bool {
	switch {
	case len(pattern) == 0:
		return true
	case pattern[0] == "**":
		return segmentsMatch(pattern[1:], path) || len(path) > 0 && segmentsMatch(pattern, path[1:])
	case len(path) == 0:
		return false
	}
	ok, _ := filepath.Match(pattern[0], path[0])
	return ok && segmentsMatch(pattern[1:], path[1:])
}
