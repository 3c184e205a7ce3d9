// Package environ works out the environment that a job's commands get, and which
// of its values are secrets. It starts nothing.
package environ

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/channel"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/internal/envfile"
	"github.com/walle/walle/spec"
)

// An Env is a list of NAME=value, in which the last value of a name wins.
type Env []string

// Of returns walle's own environment, then the job's env_file, then its env. If
// the file cannot be read, it returns the rest along with the error.
func Of(j *spec.Job) (Env, error) {
	env := Env(os.Environ())
	var err error
	if j.EnvFile != "" {
		var vars map[string]string
		vars, err = envfile.Read(j.EnvFile)
		env = env.with(vars)
	}
	return append(env.with(j.Env), "WALLE_JOB="+j.Name, "WALLE_RECIPE_DIR="+filepath.Dir(j.File)), err
}

func (e Env) with(vars map[string]string) Env {
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		e = append(e, name+"="+vars[name])
	}
	return e
}

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, pair := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// Masker returns what hides every secret that is known for a job: its own, its providers' and the channels'.
func (e Env) Masker(j *spec.Job, s spec.Settings) *mask.Masker {
	secrets := append(mask.Secrets(e, j.Secrets), channel.LoadEnv(s).Secrets()...)
	if j.Agent != nil {
		file, _ := envfile.Read(s.EnvFile) // a missing one has no secrets to hide
		for _, r := range j.Agent.Routes {
			secrets = append(secrets, mask.Secrets(slices.Clip(e).with(file).with(r.Provider.Env), []string{r.Provider.APIKeyEnv})...)
		}
	}
	if secret := HookSecret(j, s); secret != "" {
		secrets = append(secrets, secret, strings.TrimPrefix(secret, "whsec_"))
	}
	return mask.New(secrets)
}

// HookSecret returns the secret of a job's webhook trigger, or "" if it has none.
func HookSecret(j *spec.Job, s spec.Settings) string {
	if j.Trigger == nil || j.Trigger.Webhook == nil || j.Trigger.Webhook.SecretEnv == "" {
		return ""
	}
	file, _ := envfile.Read(s.EnvFile) // a missing one has no secrets
	return strings.TrimSpace(Env(os.Environ()).with(file).Get(j.Trigger.Webhook.SecretEnv))
}

// Masker is Env.Masker for a caller that has no use for the environment.
func Masker(j *spec.Job, s spec.Settings) *mask.Masker {
	env, _ := Of(j) // a missing env_file has no secrets to hide
	return env.Masker(j, s)
}
