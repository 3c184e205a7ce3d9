package shadow

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/codexhealth"
	"github.com/walle/walle/cmd/internal/agent/consult"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/spec"
)

// withHealth gives Codex the launch health that jobs get, by the switches of the
// Provider of that name. finish returns notes on what was done.
func withHealth(ctx context.Context, l *ledger.Ledger, set *spec.Set, c Command, dir string) (_ Command, finish func() []string) {
	i := slices.IndexFunc(set.Providers, func(p spec.Provider) bool { return p.Name == c.Provider && p.Type == spec.CodexCLI })
	if i < 0 {
		return c, func() []string { return nil }
	}
	// The rest of the Provider is for jobs: here the user's own command line and login apply.
	p := spec.Provider{Name: c.Provider, Type: spec.CodexCLI, Command: spec.Command{Argv: c.Argv}, Health: set.Providers[i].Health}
	prepared, done := consult.Prepare(ctx, l, set.Settings, codexhealth.Request{Provider: p, Env: c.Env, Dir: dir, Resume: resumed(c.Argv)})
	// Codex's log is not read here, and a RUST_LOG made for it would reach the agent's commands.
	logging := func(pair string) bool { return strings.HasPrefix(pair, "RUST_LOG=") }
	own := slices.DeleteFunc(slices.Clone(c.Env), func(pair string) bool { return !logging(pair) })
	c.Env = append(slices.DeleteFunc(prepared.Env, logging), own...)
	// Its flags follow the program, which may itself follow a launcher such as npx.
	program := max(0, slices.IndexFunc(c.Argv, func(arg string) bool { return filepath.Base(arg) == "codex" }))
	c.Argv = slices.Concat(c.Argv[:program+1], prepared.Args, c.Argv[program+1:])
	return c, func() []string { return done("") }
}

// resumed returns the thread in `codex resume THREAD`, if any.
func resumed(argv []string) string {
	if i := slices.Index(argv, "resume"); i >= 0 && i+1 < len(argv) && !strings.HasPrefix(argv[i+1], "-") {
		return argv[i+1]
	}
	return ""
}
