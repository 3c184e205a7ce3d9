// Package oneoff spells a job that has no recipe file, a spawn or a fix, as a recipe.
// It runs nothing.
package oneoff

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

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

// A TaskPhase is one prompt of a Task.
type TaskPhase struct {
	Prompt string `json:"prompt"`
}

// A TaskProof is one check of a Task. One field is set.
type TaskProof struct {
	File    string `json:"file,omitempty"`
	Command string `json:"command,omitempty"`
	HTTP    string `json:"http,omitempty"`
}

// A TaskPermissions is what a Task may do. What is nil is as in the Settings' defaults.
type TaskPermissions struct {
	WriteRoots []string `json:"write_roots,omitzero"`
	Network    []string `json:"network,omitzero"`
	Tools      []string `json:"tools,omitzero"`
}

// A TaskBudget is the ceilings of a Task.
type TaskBudget struct {
	WallS   int     `json:"max_wall_s"`
	Tokens  int64   `json:"max_model_tokens"`
	CostUSD float64 `json:"max_cost_usd"`
	Actions int     `json:"max_actions"`
	Turns   int     `json:"max_turns"`
}

// Spawn returns the task as the ledger keeps it.
func (t Task) Spawn() ledger.Spawn {
	t.Kind, t.Workspace = "Automation", string(spec.Current)
	// Neither may come from the defaults, which could be wider than what it was given.
	t.Permissions.WriteRoots, t.Permissions.Network = append([]string{}, t.Permissions.WriteRoots...), []string{}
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
		return fmt.Errorf("there is already a job named %q\n  hint: choose another name", name)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case r.Hold != nil:
		return fmt.Errorf("%s is held\n  hint: choose another name, or reconcile run %s", name, run.ID(name, r.Hold.N))
	case r.Going():
		return fmt.Errorf("%s is still going\n  hint: choose another name, or cancel it", name)
	}
	return nil
}
