package hook

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
	"github.com/walle/walle/cmd/internal/engine/disk"
)

// commandMatches lets "ls *" match a bare "ls".
func commandMatches(pattern, line string) bool {
	bare, open := strings.CutSuffix(pattern, " *")
	return shell.Wildcard(pattern, line) || open && shell.Wildcard(bare, line)
}

func domainMatches(pattern, address string) bool {
	domain, ok := strings.CutPrefix(strings.ToLower(pattern), "domain:")
	u, err := url.Parse(address)
	if !ok || err != nil || u.Hostname() == "" {
		return false
	}
	labels := func(name string) []string { return strings.Split(strings.TrimSuffix(name, "."), ".") }
	want, host := labels(domain), labels(strings.ToLower(u.Hostname()))
	if want[0] == "*" && len(host) > len(want) { // the first star takes any depth
		host = host[len(host)-len(want):]
	}
	return slices.EqualFunc(want, host, shell.Wildcard)
}

// anchor reads a pattern as gitignore does, but with //x absolute and ~/x at home.
func (p Parsed) anchor(pattern string) (root, below string) {
	switch {
	case strings.HasPrefix(pattern, "//"):
		return "/", pattern
	case strings.HasPrefix(pattern, "~/"):
		root, _ = os.UserHomeDir()
		return root, pattern[1:]
	case !strings.Contains(strings.TrimSuffix(pattern, "/"), "/"):
		return p.Root, "**/" + pattern
	}
	return p.Root, pattern
}

// allowsPath needs a link to lead to a path that matches.
func (p Parsed) allowsPath(pattern, path string) bool {
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Dir, path)
	}
	root, pattern := p.anchor(pattern)
	return matchesBelow(disk.Resolve(root), pattern, disk.Resolve(path))
}

// catchesPath errs the other way: the link or its target will do, src/** matches at any
// depth, a pattern that starts anywhere also matches outside the workspace, and /x is
// also taken for the absolute path that it looks like.
func (p Parsed) catchesPath(pattern, path string) bool {
	root, below := p.anchor(pattern)
	switch {
	case strings.HasPrefix(below, "**/"):
		if !disk.Inside(root, path) && matchesBelow("/", below, path) {
			return true
		}
	case strings.HasPrefix(pattern, "/") && root != "/" && p.catchesPath("/"+pattern, path):
		return true
	case !strings.HasPrefix(below, "/") && !strings.HasPrefix(below, "./"):
		below = "**/" + below
	}
	return matchesBelow(root, below, path) || matchesBelow(disk.Resolve(root), below, disk.Resolve(path))
}

// matchesBelow takes all that is inside a matching folder as matching too.
func matchesBelow(root, pattern, path string) bool {
	below, inside := disk.Below(root, path)
	pattern = strings.Trim(filepath.Clean(pattern), "/")
	return inside && (pattern == "" || doublestar.MatchUnvalidated(pattern, below) || doublestar.MatchUnvalidated(pattern+"/**", below))
}
