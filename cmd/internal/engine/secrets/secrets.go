// Package secrets works out which values walle knows to be secret, and which
// variables are there for walle alone. It stores and prints none of them.
package secrets

import (
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/spec"
)

// minSecret keeps a value such as "1" or "true" from shredding the text that it is masked in.
const minSecret = 6

// Of returns what hides every secret that is known without a job.
func Of(s spec.Settings) *mask.Masker { return mask.New(OfSettings(s, environ.Load(s.EnvFile))) }

// OfJob returns what hides those, and the job's own, its providers' and its Policy's.
func OfJob(j *spec.Job, s spec.Settings) *mask.Masker {
	env, _ := environ.Of(j) // a missing env_file has no secrets to hide
	return OfRun(env, j, s)
}

// OfRun is OfJob for a caller that has laid out the job's environment.
func OfRun(env environ.Env, j *spec.Job, s spec.Settings) *mask.Masker {
	file := environ.Load(s.EnvFile)
	_, added := env.Split()
	all := slices.Concat(OfSettings(s, file), mask.Secrets(added, nil), named(env, j.Secrets...), InRecipe(j))
	if j.Agent != nil {
		all = append(all, ofAddress(file.URL(j.Agent.Policy.Telemetry))...)
		for _, r := range j.Agent.Routes {
			p := r.Provider
			all = slices.Concat(all, named(env.With(file.Vars), p.APIKeyEnv), mask.Secrets(environ.Env{}.With(p.Env), []string{p.APIKeyEnv}))
		}
	}
	return mask.New(append(all, ofSigningKey(hookSecret(j, file))...))
}

// named returns every value that env gives those variables, even one that is overridden.
func named(env environ.Env, names ...string) (values []string) {
	for _, pair := range env {
		if name, value, _ := strings.Cut(pair, "="); slices.Contains(names, name) {
			values = append(values, value)
		}
	}
	return values
}

// OfSettings returns the values that Of hides: those of walle's environment that look
// secret, those that the Settings use, their URLs and the tokens inside them.
func OfSettings(s spec.Settings, file environ.File) []string {
	all := slices.Concat(mask.Secrets(file.Env(), nil), ofAddress(file.URL(s.Heartbeat)), ofAddress(file.URL(s.Memory.Crystalium.Address)))
	if s.Fleet != nil {
		all = append(all, file.Get(s.Fleet.PasswordEnv))
	}
	for _, c := range s.Channels {
		all = append(all, OfChannel(c, file)...)
	}
	return all
}

// OfChannel returns the secrets of one channel.
func OfChannel(c spec.Channel, file environ.File) (all []string) {
	if c.Webhook != nil {
		return append(ofAddress(file.URL(c.Webhook.Address)), ofSigningKey(file.Get(c.Webhook.SecretEnv))...)
	}
	if c.Command.IsZero() {
		return ofAddress(file.URL(c.Address))
	}
	// A command gets the whole file, and may be a program that cannot be seen into,
	// so any URL there may be its channel.
	words := namesIn(c.Command.String())
	for name, value := range file.Vars {
		if strings.Contains(value, "://") || len(value) >= minSecret && slices.Contains(words, name) {
			all = append(all, ofAddress(value)...)
		}
	}
	return all
}

// InRecipe returns the credentials in the URLs that a job's recipe gives outright.
func InRecipe(j *spec.Job) (all []string) {
	if j.Trigger != nil && j.Trigger.Page != nil {
		all = credentials(j.Trigger.Page.Target)
	}
	for _, phase := range j.Phases {
		for _, p := range phase.Proof {
			all = append(all, credentials(p.HTTP)...)
		}
	}
	if j.Agent != nil {
		for _, r := range j.Agent.Routes {
			all = append(all, credentials(r.Provider.BaseURL)...)
		}
	}
	return all
}

// Hook returns the secret of a job's webhook trigger, or "" if it has none.
func Hook(j *spec.Job, s spec.Settings) string { return hookSecret(j, environ.Load(s.EnvFile)) }

func hookSecret(j *spec.Job, file environ.File) string {
	return strings.TrimSpace(file.Get(hookVariable(j)))
}

func hookVariable(j *spec.Job) string {
	if j.Trigger == nil || j.Trigger.Webhook == nil {
		return ""
	}
	return j.Trigger.Webhook.SecretEnv
}

func ofSigningKey(key string) []string { return []string{key, strings.TrimPrefix(key, "whsec_")} }
