package action

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/walle/walle/cmd/internal/agent/consult"
	"github.com/walle/walle/cmd/internal/agent/oneoff"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state/live"
)

// Spawn makes a one-off task a job of the site, ready to Run.
func Spawn(s *site.Site, t oneoff.Task) (*spec.Job, error) {
	return enlist(s, t.Spawn())
}

// enlist keeps a one-off job's recipe in the state, where ticks find it.
func enlist(s *site.Site, spawn ledger.Spawn) (*spec.Job, error) {
	j, err := spawn.Job(s.Set)
	if s.Barred != nil {
		return nil, s.Barred
	} else if err != nil {
		return nil, site.Usagef("%w", err)
	}
	if err := os.MkdirAll(s.Set.Dir, 0o755); err != nil { // or no tick could watch over it
		return nil, err
	}
	if s.Set, err = spec.Load(s.Set.Dir, s.LastSettings()); err != nil {
		return nil, err
	}
	if err := oneoff.Free(s.Ledger, s.Set, j.Name); err != nil {
		return nil, site.Usagef("%w", err)
	}
	if err := s.PutSpawn(j.Name, spawn); err != nil {
		return nil, err
	}
	s.Spread(s.Set)
	s.AddSpawns(s.Set)
	return j, step(s, ledger.About(j), func(r *job.Record, now time.Time) error {
		r.Enable(now) // it is a new task, whatever became of the last with this name
		return nil
	})
}

// Ask puts a question through a chain of models, or through the default one.
func Ask(ctx context.Context, s *site.Site, models []string, prompt string) (consult.Answer, error) {
	t := oneoff.Task{Dir: os.TempDir(), Name: "ask", Models: models, Phases: []oneoff.TaskPhase{{Prompt: prompt}}, IfInterrupted: spec.Rerun}
	j, err := t.Spawn().Job(s.Set)
	if err != nil {
		return consult.Answer{}, site.Usagef("%w", err)
	}
	return consult.Ask(ctx, s.Ledger, s.Set.Dir, s.Set.Settings, j)
}

// Send passes a command to the worker of a live run, and returns the run's id.
func Send(s *site.Site, nameOrID string, c live.Command) (string, error) {
	r, _, err := s.Find(nameOrID)
	if err != nil {
		return "", err
	}
	if r.Status != run.Running {
		return "", fmt.Errorf("run %s is not running", r.ID())
	}
	if j := s.Set.Job(r.Job); j != nil {
		c.Text = secrets.OfJob(j, s.Set.Settings).String(c.Text)
	}
	err = live.New(s.Store).Send(r.ID(), c)
	if errors.Is(err, live.ErrNotLive) {
		err = fmt.Errorf("run %s has no agent at work\n  hint: `walle status %s` says how it stands", r.ID(), r.Job)
	}
	return r.ID(), err
}
