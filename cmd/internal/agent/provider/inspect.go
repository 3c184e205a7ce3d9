package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

// Writable returns the paths outside the workspace that a confined launch must be
// able to write: the CLI's sessions, and the login that it renews.
func Writable(p spec.Provider, env environ.Env) []string {
	if c, ok := cliOf(p.Type); ok {
		return c.state(env.With(p.Env))
	}
	return nil
}

// Info is what can be told of a Provider without asking a model.
type Info struct {
	Problem      string // what keeps it from working, with the fix; or ""
	Version      string
	LoginExpires time.Time // zero if unknown, or if the login renews itself
}

// Inspect checks that a Provider is installed and has its key. Only if run is set
// does it start anything: a CLI, for its version.
func Inspect(ctx context.Context, p spec.Provider, env environ.Env, run bool) (info Info) {
	full := env.With(p.Env)
	if err := checkKey(p, full); err != nil {
		info.Problem = err.Error()
	}
	if _, ok := apiOf(p.Type); ok {
		return info
	}
	program, err := programOf(p, full)
	if err != nil {
		return Info{Problem: err.Error()}
	}
	c, isCLI := cliOf(p.Type)
	if c.login != nil && p.APIKeyEnv == "" {
		info.LoginExpires = c.login(full)
	}
	if isCLI && run {
		if info.Version, err = version(ctx, program, full); err != nil {
			info.Problem = fmt.Sprintf("`%s --version` failed: %v; install it again with `npm install -g %s`", c.name, err, c.npm)
		}
	}
	return info
}

func version(ctx context.Context, program []string, env environ.Env) (string, error) {
	var stdout, stderr tail
	exit, err := proc.Run(ctx, proc.Command{Argv: append(program, "--version"), Env: env, Stdout: &stdout, Stderr: &stderr, Timeout: time.Minute})
	if err != nil {
		return "", err
	}
	if !exit.OK() {
		return "", errors.New(words.Line(withDetail(exit.String(), stderr.complaint()), maxError))
	}
	for word := range strings.FieldsSeq(stdout.String()) {
		if word[0] >= '0' && word[0] <= '9' {
			return word, nil
		}
	}
	return words.Line(stdout.String(), 80), nil
}

// present notes that a field has a value, and keeps nothing of it.
type present bool

func (p *present) UnmarshalJSON(value []byte) error {
	*p = string(value) != "null" && string(value) != `""`
	return nil
}

func fromMillis(ms int64) time.Time {
	if ms <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}

// readJSON reads a small file that another program wrote. A pipe in its place does not block it.
func readJSON(path string, v any) error {
	f, err := disk.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return json.NewDecoder(io.LimitReader(f, 1<<20)).Decode(v)
}
