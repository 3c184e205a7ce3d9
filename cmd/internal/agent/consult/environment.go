package consult

import (
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/engine/catalog"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/spec"
)

// LaunchEnv returns a provider's environment. The env_file is read as it is now, and so
// must be the recipes that say what is in it; while none has changed, it parses none.
func LaunchEnv(l *ledger.Ledger, env environ.Env, p spec.Provider, recipes string, s spec.Settings) environ.Env {
	common, _ := catalog.OpenCommon(l, recipes) // a one-off job needs no folder
	return layOut(env, p, s, common.Declared)
}

// ProviderEnv is LaunchEnv for a caller that has just loaded the recipes. It writes no cache.
func ProviderEnv(env environ.Env, p spec.Provider, set *spec.Set) environ.Env {
	return layOut(env, p, set.Settings, secrets.Declared(set))
}

// layOut slips the Settings' env_file under what a job has added to env, and takes
// out what is there for walle: an agent needs its key, but has no business with the
// pager. PATH stays the job's, as that is how its acceptance found the scripts it covers.
func layOut(env environ.Env, p spec.Provider, s spec.Settings, declared []string) environ.Env {
	file := environ.Load(s.EnvFile) // a provider that lacks its key says so
	mentioned := secrets.Mentioned(p.Command, p.Dir)
	withheld := slices.DeleteFunc(secrets.OfCommands(s, file), func(name string) bool {
		return strings.HasSuffix(strings.ToUpper(name), "_PROXY") || provider.Reads(p, name) || slices.Contains(mentioned, name)
	})
	withheld = slices.Concat(withheld, secrets.Declared(&spec.Set{Settings: s}), declared)
	withheld = slices.DeleteFunc(withheld, func(name string) bool { return name == p.APIKeyEnv })
	delete(file.Vars, "PATH")
	inherited, added := env.Split()
	return append(inherited.With(file.Vars).Without(withheld...), added...)
}
