package provider

import (
	"fmt"
	"maps"
	"os/user"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/spec"
)

func (r Request) environment(defaults ...string) environ.Env {
	return environmentOf(r.Route.Provider, slices.Concat(r.Env, defaults))
}

// environmentOf puts the Provider's env over base. It is never nil, which to proc
// would mean this process's.
func environmentOf(p spec.Provider, base []string) environ.Env {
	env := append(environ.Env{}, base...)
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		env = append(env, name+"="+p.Env[name])
	}
	return env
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

func without(env environ.Env, names ...string) environ.Env {
	return slices.DeleteFunc(env, func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.Contains(names, name)
	})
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
