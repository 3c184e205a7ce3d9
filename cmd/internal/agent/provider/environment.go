package provider

import (
	"fmt"
	"os/user"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/spec"
)

func (r Request) environment(defaults ...string) environ.Env {
	return environ.Env(slices.Concat(r.Env, defaults)).With(r.Route.Provider.Env)
}

// connect gives the Provider's address and key the names that a program reads.
func connect(env environ.Env, p spec.Provider, urlName, keyName string) environ.Env {
	if p.BaseURL != "" {
		env = append(env, urlName+"="+p.BaseURL)
	}
	if p.APIKeyEnv != "" {
		env = append(env, keyName+"="+env.Get(p.APIKeyEnv))
	}
	return env
}

// keyName returns the variable that must hold the Provider's key, or "". The
// vendor's usual one is for the vendor's address: another server gets it only if
// the recipe says so.
func keyName(p spec.Provider) string {
	if p.APIKeyEnv != "" {
		return p.APIKeyEnv
	}
	if a, ok := apiOf(p.Type); ok && (p.BaseURL == "" || strings.TrimRight(p.BaseURL, "/") == a.baseURL || p.Env[a.keyName] != "") {
		return a.keyName
	}
	return ""
}

func checkKey(p spec.Provider, env environ.Env) error {
	if name := keyName(p); name != "" && env.Get(name) == "" {
		return fmt.Errorf("provider %s has no API key, as %s is not set; put it in the env_file that Settings names", p.Name, name)
	}
	return nil
}

// homeOf looks where the CLIs do when HOME is not set.
func homeOf(env environ.Env) string {
	if home := env.Get("HOME"); home != "" {
		return home
	}
	if u, err := user.Current(); err == nil {
		return u.HomeDir
	}
	return "/"
}

// Reads reports whether a variable is one of those that belong to a Provider's vendor.
func Reads(p spec.Provider, name string) bool {
	prefixes := map[spec.ProviderType][]string{
		spec.ClaudeCLI: {"ANTHROPIC_", "CLAUDE_", "AWS_"}, spec.CodexCLI: {"CODEX_", "OPENAI_"}, spec.GeminiCLI: {"GEMINI_", "GOOGLE_"},
	}[p.Type]
	return name == keyName(p) || slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
