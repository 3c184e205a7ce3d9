package toolrule

import (
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// maxPattern keeps the expansion of braces cheap.
const maxPattern = 4096

// Idle says how to mend a pattern of which some choice can match nothing, or nothing
// that its writer is likely to have meant. Otherwise it returns "".
func (r Rule) Idle() (hint string) {
	switch {
	case r.Pattern == "":
		return ""
	case strings.Contains(r.Tool, "*") && !strings.HasPrefix(r.Tool, "mcp__"):
		return "a pattern is for one tool; write a rule for each"
	case len(r.Pattern) > maxPattern && strings.Contains(r.Pattern, "{"):
		return fmt.Sprintf("a pattern with braces has at most %d bytes; split it into several rules", maxPattern)
	}
	patterns := expand(nil, r.Pattern)
	if len(patterns) > maxChoices {
		return fmt.Sprintf("braces give at most %d choices; split it into several rules", maxChoices)
	}
	if !r.Globs() {
		return r.idleText()
	}
	idle := idlePath
	if !r.paths() {
		idle = idleDomain
	}
	for _, pattern := range patterns {
		if pattern == "" {
			return "remove the empty choice from its braces"
		} else if hint := idle(pattern); hint != "" {
			return hint
		}
	}
	return ""
}

// idleText knows that a command is matched as its words, joined by one space.
func (r Rule) idleText() (hint string) {
	if ToolName(r.Tool) == "Bash" && !strings.ContainsAny(r.Pattern, "\"'\\\n") && r.Pattern != strings.Join(strings.Fields(r.Pattern), " ") {
		return "put one space between words and none around them, as in Bash(git push *)"
	}
	return ""
}

func idlePath(pattern string) (hint string) {
	const elsewhere = "start with ~/ for your home, or // for an absolute path"
	bare := syntax(pattern)
	parts := strings.Split(bare, "/")
	user, tilde := strings.CutPrefix(parts[0], "~")
	label, _, labelled := strings.Cut(bare, ":")
	switch {
	case !doublestar.ValidatePattern(pattern):
		return `close each [ and {, or put \ before it`
	case bare[0] == '!':
		return "a glob cannot be negated; list the files that it should match"
	case bare != strings.TrimSpace(bare):
		return "remove the spaces around each path"
	case strings.ContainsAny(bare[:1], `"'`):
		return "remove the quotes around the path"
	case slices.ContainsFunc(parts, isVariable):
		return "variables are not expanded; " + elsewhere + `, or put \ before a $ in a name`
	case tilde && bare == "~", tilde && user != "" && !strings.ContainsAny(user, "*?[.$"):
		return elsewhere + `, or put \ before a ~ in a name`
	case slices.Contains(parts, ".."):
		return `a path cannot go through ".."; ` + elsewhere
	case strings.Contains(bare, "{"):
		return `braces hold choices, as in *.{csv,db}; put \ before those in a name`
	case strings.ContainsAny(bare, ",|"):
		return `put several paths in braces, as in {a,b}, or \ before a , or | in a name`
	case strings.HasSuffix(bare, ":*"):
		return "only a command ends in :*; for all that is in a folder, write folder/**"
	case labelled && slices.Contains([]string{"file", "file_path", "path"}, label):
		return "give the path alone, without " + label + ":"
	case escapesLetter(pattern):
		return `part folders with /, not \`
	}
	return ""
}

// isVariable lets names such as $id.tsx pass.
func isVariable(part string) bool {
	return len(part) > 1 && part[0] == '$' && (part[1] == '{' || 'A' <= part[1] && part[1] <= 'Z')
}

func escapesLetter(pattern string) bool {
	pieces := strings.Split(strings.ReplaceAll(pattern, `\\`, ""), `\`)
	return slices.ContainsFunc(pieces[1:], func(piece string) bool { return strings.IndexFunc(piece, unicode.IsLetter) == 0 })
}

func idleDomain(pattern string) (hint string) {
	domain, ok := strings.CutPrefix(strings.ToLower(pattern), "domain:")
	if !ok {
		return "name a host, as in WebFetch(domain:example.com)"
	}
	if isHost(domain) {
		return ""
	}
	if under, ok := strings.CutPrefix(domain, "."); ok && isHost(under) {
		return "for the hosts under a domain, write WebFetch(domain:*." + under + ")"
	}
	if !strings.Contains(domain, "://") {
		domain = "//" + strings.TrimSpace(domain)
	}
	example := "example.com"
	if u, err := url.Parse(domain); err == nil && isHost(u.Hostname()) {
		example = u.Hostname()
	}
	return "give one host, with no scheme, port, path or space, as in WebFetch(domain:" + example + ")"
}

// isHost reports whether a URL's host name could match, with stars standing for anything.
func isHost(pattern string) bool {
	if strings.Contains(pattern, ":") {
		_, err := netip.ParseAddr(pattern)
		return err == nil || strings.Count(pattern, ":") > 1 && strings.HasSuffix(pattern, "*") && strings.Trim(pattern, "0123456789abcdef:*") == ""
	}
	return !slices.Contains(strings.Split(strings.TrimSuffix(pattern, "."), "."), "") && !strings.ContainsFunc(pattern, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && !strings.ContainsRune("-_.*", r)
	})
}
