package channel

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/spec"
)

// An Env is where channels find their variables. The zero Env is the process's
// environment alone.
type Env struct {
	// Timeout, unless zero, replaces the time limits of Send and Ping.
	Timeout time.Duration

	settings spec.Settings
	file     environ.File
}

// LoadEnv lays the Settings' env_file over the process's environment. A file that
// cannot be read stops only the channels that need something from it.
func LoadEnv(s spec.Settings) Env {
	return Env{settings: s, file: environ.Load(s.EnvFile)}
}

func (e Env) need(name string) (string, error) {
	switch value := e.file.Get(name); {
	case strings.TrimSpace(value) != "":
		return value, nil
	case e.file.Err != nil:
		return "", fmt.Errorf("%s is not set, and env_file cannot be used: %w", name, e.file.Err)
	case e.settings.EnvFile != "":
		return "", fmt.Errorf("%s is not set; add it to %s", name, e.settings.EnvFile)
	}
	return "", fmt.Errorf("%s is not set; put it in a file, and name that as env_file in Settings", name)
}

func (e Env) url(a spec.Address) (*url.URL, error) {
	if a.URLEnv != "" {
		if _, err := e.need(a.URLEnv); err != nil {
			return nil, err
		}
	}
	u, err := url.Parse(e.file.URL(a))
	if err != nil || u.Scheme == "" || u.Opaque != "" {
		return nil, errors.New("the URL cannot be read; start it with a scheme such as https, and percent-encode any password in it")
	}
	return u, nil
}
