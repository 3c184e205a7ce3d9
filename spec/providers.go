package spec

import (
	"maps"
	"slices"

	"github.com/walle/walle/internal/name"
)

// A definition is a Provider, or the reason why its name cannot be used.
type definition struct {
	Provider
	problem *Problem
}

// defineProviders returns the built-in Providers, overlaid with a folder's own.
func defineProviders(all []*recipe) map[string]definition {
	defined := make(map[string]definition)
	for _, t := range []ProviderType{ClaudeCLI, CodexCLI, GeminiCLI} {
		defined[t.program()] = definition{Provider: newProvider(t.program(), t)}
	}
	var recipes []*recipe
	decoded := make(map[*recipe]Provider)
	for _, r := range all {
		if r.kind == kindProvider {
			recipes = append(recipes, r)
			if !r.unread {
				decoded[r] = decoder{recipe: r}.provider()
			}
		}
		if meant := r.mayReplace(); meant != "" {
			defined[meant] = definition{problem: &r.problems[0]}
		}
	}
	for provider, group := range claimants(recipes) {
		if r := group[len(group)-1]; len(r.problems) > 0 {
			defined[provider] = definition{problem: &r.problems[0]}
		} else {
			defined[provider] = definition{Provider: decoded[r]}
		}
	}
	return defined
}

// mayReplace returns the built-in Provider that an invalid recipe seems meant to
// replace, even if its kind or its name is what is damaged. To use the built-in
// one meanwhile might send a prompt to the wrong account.
func (r *recipe) mayReplace() string {
	if len(r.problems) == 0 || r.kind != kindProvider && !r.obscure {
		return ""
	}
	meant := r.name
	for _, entry := range r.root.Entries() {
		if r.guessed && name.Nearest(entry.Key, []string{"name"}) != "" {
			meant = name.Fold(entry.Text())
		}
	}
	if builtInType(meant) == "" {
		return ""
	}
	return meant
}

func validProviders(defined map[string]definition) []Provider {
	var valid []Provider
	for _, provider := range slices.Sorted(maps.Keys(defined)) {
		if p := defined[provider]; p.problem == nil {
			valid = append(valid, p.Provider)
		}
	}
	return valid
}

// program returns the usual name of a CLI, which is also that of its built-in
// Provider, or "" if the type is not a CLI.
func (t ProviderType) program() string {
	switch t {
	case ClaudeCLI:
		return "claude"
	case CodexCLI:
		return "codex"
	case GeminiCLI:
		return "gemini"
	}
	return ""
}

// builtInType returns the type of the built-in Provider of that name, or "".
func builtInType(provider string) ProviderType {
	if t := ProviderType(provider + "-cli"); t.program() != "" {
		return t
	}
	return ""
}

// newProvider returns a Provider with the defaults of its type.
func newProvider(provider string, t ProviderType) Provider {
	p := Provider{Name: provider, Type: t}
	if program := t.program(); program != "" {
		p.Command.Argv = []string{program}
	}
	if t == CodexCLI {
		p.Health = LaunchHealth{RepairSkills: true, StripOpenAIEnv: true, MCPCooldown: true, CheckResume: true}
	}
	return p
}
