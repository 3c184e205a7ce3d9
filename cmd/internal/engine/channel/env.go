package channel

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/internal/envfile"
	"github.com/walle/walle/spec"
)

// An Env is where channels find their variables. The zero Env is the process's
// environment alone.
type Env struct {
	// Timeout, unless zero, replaces the time limits of Send and Ping.
	Timeout time.Duration

	settings spec.Settings
	file     map[string]string
	fileErr  error
}

// LoadEnv lays the Settings' env_file over the process's environment. A file that
// cannot be read stops only the channels that need something from it.
func LoadEnv(s spec.Settings) Env {
	env := Env{settings: s}
	if s.EnvFile != "" {
		env.file, env.fileErr = envfile.Read(s.EnvFile)
	}
	return env
}

func (e Env) get(name string) string {
	value, ok := e.file[name]
	if !ok {
		value = os.Getenv(name)
	}
	return value
}

func (e Env) need(name string) (string, error) {
	switch value := e.get(name); {
	case strings.TrimSpace(value) != "":
		return value, nil
	case e.fileErr != nil:
		return "", fmt.Errorf("%s is not set, and env_file cannot be used: %w", name, e.fileErr)
	case e.settings.EnvFile != "":
		return "", fmt.Errorf("%s is not set; add it to %s", name, e.settings.EnvFile)
	}
	return "", fmt.Errorf("%s is not set; put it in a file, and name that as env_file in Settings", name)
}

func (e Env) fileEntries() []string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(e.file)) {
		entries = append(entries, name+"="+e.file[name])
	}
	return entries
}

func (e Env) rawURL(a spec.Address) string {
	if a.URLEnv != "" {
		return strings.TrimSpace(e.get(a.URLEnv))
	}
	return strings.TrimSpace(a.URL)
}

func (e Env) url(a spec.Address) (*url.URL, error) {
	if a.URLEnv != "" {
		if _, err := e.need(a.URLEnv); err != nil {
			return nil, err
		}
	}
	u, err := url.Parse(e.rawURL(a))
	if err != nil || u.Scheme == "" || u.Opaque != "" {
		return nil, errors.New("the URL cannot be read; start it with a scheme such as https, and percent-encode any password in it")
	}
	return u, nil
}
