package consult

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/walle/walle/cmd/internal/agent/codexhealth"
	"github.com/walle/walle/cmd/internal/agent/provider"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// Launch makes one launch, with what its provider needs around it, and returns
// notes on what that was. A conversation that cannot be resumed starts afresh.
func Launch(ctx context.Context, l *ledger.Ledger, settings spec.Settings, r provider.Request) (provider.Result, []string) {
	result, notes := launchHealthily(ctx, l, settings, r)
	if !result.ResumeFailed {
		return result, notes
	}
	notes = append(notes, "conversation "+r.Resume+" could not be resumed, so a new one was started")
	r.Resume, r.Resumed = "", run.Usage{}
	result, more := launchHealthily(ctx, l, settings, r)
	return result, append(notes, more...)
}

func launchHealthily(ctx context.Context, l *ledger.Ledger, settings spec.Settings, r provider.Request) (provider.Result, []string) {
	p := r.Route.Provider
	if p.Type != spec.CodexCLI {
		return provider.Run(ctx, r), nil
	}
	prepared, finish := Prepare(ctx, l, settings, codexhealth.Request{Provider: p, Env: environ.Env(r.Env).With(p.Env), Dir: r.Dir, Resume: r.Resume})
	exec := r.Exec
	r.Env, r.Args = prepared.Env, prepared.Args
	r.Exec = func(ctx context.Context, c proc.Command) (proc.Result, error) {
		c.Stderr = io.MultiWriter(c.Stderr, prepared.Stderr())
		return exec(ctx, c)
	}
	result := provider.Run(ctx, r)
	return result, finish(result.Session)
}

// Prepare readies a launch of Codex with what earlier ones have learnt. finish takes
// the thread id that Codex reported, if any, stores what this one learnt, and returns notes.
func Prepare(ctx context.Context, l *ledger.Ledger, settings spec.Settings, r codexhealth.Request) (_ *codexhealth.Launch, finish func(session string) []string) {
	key := "launches/" + r.Provider.Name
	memory, readErr := state.Get[codexhealth.Memory](l.Store, key)
	r.Protected, r.Memory, r.Now, r.Exec = settings.ProtectedMCP, memory, l.Clock.Now(), alongside
	prepared := codexhealth.Prepare(ctx, r)
	return prepared, func(session string) []string {
		notes, remember := prepared.Finish(session, l.Clock.Now())
		err := ledger.Update(l, key, func(m *codexhealth.Memory, _ bool) error {
			remember(m)
			return nil
		})
		if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(readErr, err)
		}
		if err != nil {
			notes = append(notes, "launch health was not remembered: "+err.Error())
		}
		return notes
	}
}

// alongside runs a process even in a keeper whose agent is at work, and may be waiting on it.
func alongside(ctx context.Context, c proc.Command) (proc.Result, error) {
	c.Alongside = true
	return proc.Run(ctx, c)
}
