// Package environ lays out the environments that walle and a job's commands have.
// It starts nothing, and does not judge what is secret.
package environ

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/internal/envfile"
	"github.com/walle/walle/spec"
)

// An Env is a list of NAME=value, in which the last value of a name wins.
type Env []string

// Of returns the process's environment, then the job's env_file, then its env. If
// the file cannot be read, it returns the rest along with the error.
func Of(j *spec.Job) (Env, error) {
	file := Load(j.EnvFile)
	return append(file.Env().With(j.Env), "WALLE_JOB="+j.Name, "WALLE_RECIPE_DIR="+filepath.Dir(j.File)), file.Err
}

// With returns a copy of e with vars over it. That is never nil, which to proc would
// mean this process's.
func (e Env) With(vars map[string]string) Env {
	e = append(Env{}, e...)
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		e = append(e, name+"="+vars[name])
	}
	return e
}

// Without returns a copy of e that lacks those variables.
func (e Env) Without(names ...string) Env {
	return slices.DeleteFunc(e.With(nil), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(names, name)
	})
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

// Split parts what e has kept of the process's environment from what was laid over that.
func (e Env) Split() (inherited, added Env) {
	rest := os.Environ()
	for n, pair := range e {
		i := slices.Index(rest, pair)
		if i < 0 {
			return e[:n:n], e[n:]
		}
		rest = rest[i+1:]
	}
	return e, nil
}

// A File is an env_file, laid over the process's environment. That of the Settings
// is where walle finds its own variables. The zero File adds none.
type File struct {
	Vars map[string]string
	Err  error // why it could not be read
}

// Load reads the env_file at path, unless that is empty.
func Load(path string) (f File) {
	if path != "" {
		f.Vars, f.Err = envfile.Read(path)
	}
	return f
}

// Env returns the process's environment, then the file.
func (f File) Env() Env { return Env(os.Environ()).With(f.Vars) }

// Get returns a variable's value, or "".
func (f File) Get(name string) string {
	if value, ok := f.Vars[name]; ok {
		return value
	}
	return os.Getenv(name)
}

// Given reports whether a recipe gives an address at all. An IsZero on Address would pass
// to the structs that embed it, and `omitzero` would then drop their other fields.
func Given(a spec.Address) bool { return a.URL != "" || a.URLEnv != "" }

// URL returns the URL that an address stands for, or "".
func (f File) URL(a spec.Address) string {
	if a.URLEnv != "" {
		return strings.TrimSpace(f.Get(a.URLEnv))
	}
	return strings.TrimSpace(a.URL)
}
