package hook

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate/shell"
)

// CaughtBy returns the first of rules that matches any part of the call, and that part.
// It is for rules that stop a call, so it looks past all that AllowedBy would balk at.
func (p Parsed) CaughtBy(texts []string) (text, part string, ok bool) {
	for _, r := range stopRules(texts) {
		if (r.covers(p.Tool) || shell.Wildcard(r.Tool, p.Tool)) && (r.Pattern == "" || p.catchesInput(r.Pattern)) {
			return r.text, p.Input, true
		}
		for _, c := range p.Script.Commands {
			if p.catches(r, c) {
				return r.text, c.Source, true
			}
		}
	}
	return "", "", false
}

// stopRules takes the braces in a command both as written and as choices.
func stopRules(texts []string) (rules []rule) {
	for _, r := range parseRules(texts) {
		rules = append(rules, r)
		if choices := r.choices(); !slices.Equal(choices, []rule{r}) {
			rules = append(rules, choices...)
		}
	}
	return rules
}

func (p Parsed) catchesInput(pattern string) bool {
	switch {
	case p.Tool == "Bash": // a pattern that spans commands, as in "curl * | sh"
		return strings.ContainsAny(pattern, "|&;<>") && commandMatches(pattern, strings.Join(strings.Fields(p.Input), " "))
	case p.Tool == "WebFetch":
		return slices.ContainsFunc(strings.Split(p.Input, "\n"), func(address string) bool { return domainMatches(pattern, address) })
	case useOf(p.Tool) != 0:
		return false
	}
	return shell.Wildcard(pattern, p.Input) || parameterMatches(pattern, p.Input)
}

// parameterMatches reads a pattern as name:value, or as the value of any parameter.
func parameterMatches(pattern, input string) bool {
	var given parameters
	_ = json.Unmarshal([]byte(input), &given) // what is not an object has none
	for name, raw := range given {
		value := string(raw)
		_ = json.Unmarshal(raw, &value) // a number or a boolean stays as it is written
		if shell.Wildcard(pattern, name+":"+value) || shell.Wildcard(pattern, value) {
			return true
		}
	}
	return false
}

// catches holds a rule for paths against the files that a command names, too. What may
// not be read may not be changed either.
func (p Parsed) catches(r rule, c *shell.Command) bool {
	if r.Tool == "Bash" {
		return slices.ContainsFunc(c.Spellings(), func(line string) bool { return commandMatches(r.Pattern, line) })
	}
	return slices.ContainsFunc(c.Files, func(f shell.File) bool {
		if r.Pattern == "" {
			return r.covers(toolFor(f.Use)) && !strings.HasPrefix(f.Path, "/dev/")
		}
		return (r.Tool == "Read" || r.covers(toolFor(f.Use))) && p.catchesPath(r.Pattern, f.Path)
	})
}
