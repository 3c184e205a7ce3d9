package consult

import (
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/spec"
)

// ProviderEnv slips the Settings' env_file under what a job has added to env, and takes
// out what is there for walle: an agent needs its key, but has no business with the
// pager. PATH stays the job's, as that is how its acceptance found the scripts it covers.
func ProviderEnv(env environ.Env, p spec.Provider, recipes string, s spec.Settings) environ.Env {
	file := environ.Load(s.EnvFile) // a provider that lacks its key says so
	mentioned := secrets.Mentioned(p.Command, p.Dir)
	withheld := slices.DeleteFunc(secrets.OfCommands(s, file), func(name string) bool {
		return strings.HasSuffix(strings.ToUpper(name), "_PROXY") || provider.Reads(p, name) || slices.Contains(mentioned, name)
	})
	withheld = append(withheld, secrets.Declared(&spec.Set{Settings: s})...)
	// The file is read as it is now, and so must be the recipes that say what is in it.
	if set, err := spec.Load(recipes, &s); err == nil { // a one-off job needs no folder
		withheld = append(withheld, secrets.Declared(set)...)
	}
	withheld = slices.DeleteFunc(withheld, func(name string) bool { return name == p.APIKeyEnv })
	delete(file.Vars, "PATH")
	inherited, added := env.Split()
	return append(inherited.With(file.Vars).Without(withheld...), added...)
}
