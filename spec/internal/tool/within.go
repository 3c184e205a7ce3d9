// Package tool compares tool rules. It must not judge an actual call.
package tool

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/walle/walle/internal/host"
	"github.com/walle/walle/internal/toolrule"
)

// Within reports whether parent certainly allows every call that r does. In
// doubt, it says no.
func Within(r, parent toolrule.Rule) bool {
	switch {
	case r == parent:
		return true
	case parent.Pattern == "" && (r.Tool == "Write" && parent.Tool == "Edit" || (r.Tool == "Glob" || r.Tool == "Grep") && parent.Tool == "Read"):
		return true
	case r.Tool != parent.Tool:
		return parent.Pattern == "" && servedBy(r.Tool, parent.Tool)
	case parent.Pattern == "":
		return true
	}
	switch r.Tool {
	case "Bash":
		return commandWithin(r.Pattern, parent.Pattern)
	case "Read", "Edit":
		return pathWithin(r.Pattern, parent.Pattern)
	case "WebFetch":
		return domainWithin(r.Pattern, parent.Pattern)
	}
	return false
}

// servedBy reports whether parent is a whole MCP server, written mcp__server or
// mcp__server__*, and name is that server or among its tools.
func servedBy(name, parent string) bool {
	server, isMCP := strings.CutPrefix(strings.TrimSuffix(parent, "__*"), "mcp__")
	if !isMCP || server == "" || strings.Contains(server, "__") || strings.Contains(server, "*") {
		return false
	}
	return strings.HasPrefix(name+"__", "mcp__"+server+"__")
}

// commandWithin understands a parent whose only star is at its end.
func commandWithin(child, parent string) bool {
	prefix, open := strings.CutSuffix(parent, "*")
	if child == "" || !open || strings.Contains(prefix, "*") || needsOwnRule(child) {
		return false
	}
	// "go *" also allows a bare "go".
	return strings.HasPrefix(child, prefix) || child+" " == prefix
}

// needsOwnRule reports whether a command may do more than its first words say,
// so that a rule for those words would not have allowed it.
func needsOwnRule(command string) bool {
	runsOthers := func(word string) bool {
		switch strings.Trim(word, `"'\`) {
		case "watch", "setsid", "ionice", "flock", "-exec", "-execdir", "-ok", "-okdir", "-delete":
			return true
		}
		return false
	}
	return strings.ContainsAny(command, ";&|<>()`$\n\r") || slices.ContainsFunc(strings.Fields(command), runsOthers)
}

// pathWithin understands a parent that is all of one folder, such as "src/**".
func pathWithin(child, parent string) bool {
	folder, whole := strings.CutSuffix(parent, "/**")
	rest, under := strings.CutPrefix(child, folder+"/")
	return whole && under && fs.ValidPath(rest) && !strings.ContainsAny(child, `{}[]\`)
}

func domainWithin(child, parent string) bool {
	inner, isDomain := strings.CutPrefix(child, "domain:")
	outer, isParentDomain := strings.CutPrefix(parent, "domain:")
	return isDomain && isParentDomain && (outer == "*" || host.Within(inner, outer))
}
