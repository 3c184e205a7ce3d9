package worker

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/budget"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/spec/delegation"
)

// envelopeLife is how long a job that a run spawned has to start.
const envelopeLife = time.Hour

// A Task is a one-off job. Its JSON is a recipe, less the folder.
type Task struct {
	Dir string `json:"dir"`

	Kind          string            `json:"kind"`
	Name          string            `json:"name"`
	Models        []string          `json:"models,omitempty"`
	Phases        []TaskPhase       `json:"phases"`
	Proof         []TaskProof       `json:"proof,omitempty"`
	IfInterrupted spec.Interruption `json:"if_interrupted"`
	Workspace     string            `json:"workspace"`
	Permissions   TaskPermissions   `json:"permissions"`
	Budget        *TaskBudget       `json:"budget,omitempty"` // nil for the one in Settings' defaults
}

// The parts of a Task.
type (
	TaskPhase struct {
		Prompt string `json:"prompt"`
	}
	TaskProof struct {
		File    string `json:"file,omitempty"`
		Command string `json:"command,omitempty"`
		HTTP    string `json:"http,omitempty"`
	}
	TaskPermissions struct {
		WriteRoots []string `json:"write_roots,omitempty"`
		Tools      []string `json:"tools,omitzero"`
	}
	TaskBudget struct {
		WallS   int     `json:"max_wall_s"`
		Tokens  int64   `json:"max_model_tokens"`
		CostUSD float64 `json:"max_cost_usd"`
		Actions int     `json:"max_actions"`
		Turns   int     `json:"max_turns"`
	}
)

// Spawn returns the task as the ledger keeps it.
func (t Task) Spawn() ledger.Spawn {
	t.Kind, t.Workspace = "Automation", string(spec.Current)
	recipe, _ := json.Marshal(t) // a Task always encodes
	return ledger.Spawn{Dir: t.Dir, Recipe: string(recipe)}
}

// Free says why a task cannot have this name, if it cannot. Only an earlier spawn
// that has ended gives its name up.
func Free(l *ledger.Ledger, recipes *spec.Set, name string) error {
	r, err := l.Record(name)
	_, spawnErr := l.Spawn(name)
	switch {
	case recipes.Job(name) != nil || err == nil && errors.Is(spawnErr, fs.ErrNotExist):
		return fmt.Errorf("%s is already the name of a job; choose another label", name)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case r.Live != nil || len(r.Triggers.Pending) > 0:
		return fmt.Errorf("%s is still going; choose another label, or cancel it", name)
	}
	return nil
}

// delegate queues a job that this run asks for, with no more authority than its own
// and half of what is left of its budget, which it gives up.
func (w *worker) delegate(t Task) Reply {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.handDown(&t); err != nil {
		return refuse("%v", err)
	}
	return Reply{Allow: true, Context: fmt.Sprintf("with up to %d tokens, $%.2f and %d actions of run %s's budget", t.Budget.Tokens, t.Budget.CostUSD, t.Budget.Actions, w.Live.ID())}
}

func (w *worker) handDown(t *Task) error {
	share, parent := w.share()
	if share.Tokens < 1 || share.CostUSD <= 0 || share.Actions < 1 || w.job.Agent.Plan {
		return errors.New("this run has no budget or authority left to give")
	}
	if t.Budget = &share; t.Permissions.Tools == nil {
		t.Permissions.Tools = w.job.Permissions.Tools
	}
	if t.Models == nil {
		for _, r := range w.job.Agent.Routes {
			t.Models = append(t.Models, r.String())
		}
	}
	spawn, err := w.seal(t, parent)
	if err != nil {
		return err
	}
	// The share is given up first, so that a crash cannot leave it with both.
	w.agent.Delegated = w.agent.Delegated.Plus(run.Usage{Tokens: &share.Tokens, CostUSD: &share.CostUSD, Actions: &share.Actions})
	if err := w.save(); err != nil {
		return err
	}
	if err := w.Ledger.PutSpawn(t.Name, spawn); err != nil {
		return err
	}
	_, err = w.Ledger.Edit(t.Name, func(r *job.Record, now time.Time) error {
		return w.Ledger.Offer(r, run.Trigger{ID: fmt.Sprint(w.Live.ID(), "-", now.UnixMilli()), Source: run.Spawn, At: now}, "")
	})
	return err
}

// share returns half of what the run has left, and all the authority that it has.
func (w *worker) share() (TaskBudget, delegation.Scope) {
	b, used := w.job.Budget, w.used().Plus(run.Usage{Tokens: new(int64(0)), CostUSD: new(0.0), Actions: new(0)})
	parent := delegation.Scope{
		Tools: w.job.Permissions.Tools, Paths: resolve(w.Roots...), Network: w.job.Permissions.Network,
		Tokens: b.MaxModelTokens - *used.Tokens, CostUSD: budget.MaxCost(*b) - *used.CostUSD,
	}
	return TaskBudget{int(w.job.Timeout.Seconds()), parent.Tokens / 2, parent.CostUSD / 2, (b.MaxActions - *used.Actions) / 2, b.MaxTurns}, parent
}

// seal checks a task, and signs for the authority that it asks for.
func (w *worker) seal(t *Task, parent delegation.Scope) (ledger.Spawn, error) {
	set, err := spec.Load(w.Order.Recipes, &w.Order.Settings)
	if err != nil {
		return ledger.Spawn{}, err
	}
	spawn := t.Spawn()
	child, err := spawn.Job(set)
	if err != nil {
		return spawn, err
	}
	key, err := w.Ledger.DelegationKey()
	if err = errors.Join(err, Free(w.Ledger, set, t.Name)); err != nil {
		return spawn, err
	}
	spawn.Envelope, err = delegation.Sign(key, parent, delegation.Envelope{
		Parent: w.Live.ID(), Audience: t.Name, Expires: w.Ledger.Clock.Now().Add(envelopeLife), Scope: scopeOf(child),
	})
	return spawn, err
}

func scopeOf(j *spec.Job) delegation.Scope {
	return delegation.Scope{
		Tools: j.Permissions.Tools, Paths: resolve(append([]string{j.Dir}, j.Permissions.WriteRoots...)...), Network: j.Permissions.Network,
		Tokens: j.Budget.MaxModelTokens, CostUSD: j.Budget.MaxCostUSD,
	}
}

// resolve follows symlinks, as confinement does, so that one cannot lead out of a scope.
func resolve(paths ...string) []string {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			resolved[i] = target
		} else if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) && path != filepath.Dir(path) {
			resolved[i] = filepath.Join(resolve(filepath.Dir(path))[0], filepath.Base(path))
		}
	}
	return resolved
}

// redeem checks and uses up the envelope of a job that another run spawned.
func (w *worker) redeem() error {
	spawn, err := w.Ledger.Spawn(w.job.Name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (spawn.Envelope == "" || w.job.RequireAcceptance) {
		return nil
	}
	key, keyErr := w.Ledger.DelegationKey()
	if err = errors.Join(err, keyErr); err != nil {
		return err
	}
	spend := w.Ledger.SpendEnvelope
	if w.Live.Reason == run.Reclaim { // it goes on with the one use
		spend = func(string, time.Time) (bool, error) { return true, nil }
	}
	e, err := delegation.Open(key, spawn.Envelope, w.job.Name, w.Ledger.Clock.Now(), spend)
	if err == nil {
		err = scopeOf(w.job).Within(e.Scope)
	}
	if err != nil {
		return fmt.Errorf("the authority that it was spawned with does not hold: %w", err)
	}
	return nil
}
