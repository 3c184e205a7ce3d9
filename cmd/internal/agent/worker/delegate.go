package worker

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/oneoff"
	"github.com/walle/walle/cmd/internal/agent/route"
	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/authority"
	"github.com/walle/walle/cmd/internal/model/budget"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/spec/delegation"
)

// envelopeLife is how long a job that a run spawned has to start.
const envelopeLife = time.Hour

// delegate queues a job that this run asks for, with no more authority than its own
// and half of what is left of its budget, which it gives up.
func (w *worker) delegate(t oneoff.Task) Reply {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.handDown(&t); err != nil {
		return refuse("%v", err)
	}
	return Reply{Allow: true, Context: fmt.Sprintf("with up to %d tokens, $%.2f and %d actions of run %s's budget", t.Budget.Tokens, t.Budget.CostUSD, t.Budget.Actions, w.Live.ID())}
}

func (w *worker) handDown(t *oneoff.Task) error {
	if w.job.Agent == nil || w.track != "" {
		return errors.New("a fix hook or a track cannot spawn")
	}
	share, parent := w.share()
	if share.Tokens < 1 || share.CostUSD <= 0 || share.Actions < 1 || w.job.Agent.Plan {
		return errors.New("this run has no budget or authority left to give")
	}
	if t.Budget = &share; t.Permissions.Tools == nil {
		t.Permissions.Tools = w.job.Permissions.Tools
	}
	if t.Models == nil {
		for _, r := range route.Chain(w.job.Agent) {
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
		r.Enable(now) // it is a new task, whatever became of the last with this label
		return w.Ledger.Offer(r, run.Trigger{ID: fmt.Sprint(w.Live.ID(), "-", now.UnixMilli()), Source: run.Spawn, At: now}, "")
	})
	return err
}

// share returns half of what the run has left, and all the authority that it has.
func (w *worker) share() (oneoff.TaskBudget, delegation.Scope) {
	b, used := w.job.Budget, w.used().Plus(run.Usage{Tokens: new(int64(0)), CostUSD: new(0.0), Actions: new(0)})
	parent := delegation.Scope{
		Tools: w.job.Permissions.Tools, Paths: resolve(w.Roots...), Network: w.job.Permissions.Network,
		Tokens: b.MaxModelTokens - *used.Tokens, CostUSD: budget.MaxCost(*b) - *used.CostUSD,
	}
	return oneoff.TaskBudget{
		WallS: int(w.job.Timeout.Seconds()), Tokens: parent.Tokens / 2, CostUSD: parent.CostUSD / 2,
		Actions: (b.MaxActions - *used.Actions) / 2, Turns: b.MaxTurns,
	}, parent
}

// seal checks a task, and signs for the authority that it asks for.
func (w *worker) seal(t *oneoff.Task, parent delegation.Scope) (ledger.Spawn, error) {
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
	if err = errors.Join(err, oneoff.Free(w.Ledger, set, t.Name), w.vet(t, child)); err != nil {
		return spawn, err
	}
	spawn.Envelope, err = delegation.Sign(key, parent, delegation.Envelope{
		Parent: w.Live.ID(), Audience: audience(child), Expires: w.Ledger.Clock.Now().Add(envelopeLife), Scope: scopeOf(child),
	})
	return spawn, err
}

// vet refuses the authority that a scope has no words for: a Provider that nobody
// accepted for this run, and a proof that does what its tools may not.
func (w *worker) vet(t *oneoff.Task, child *spec.Job) error {
	for _, r := range child.Agent.Routes {
		if !slices.ContainsFunc(route.Chain(w.job.Agent), func(own spec.Route) bool { return same(own.Provider, r.Provider) }) {
			return fmt.Errorf("%w: the parent was not accepted with the Provider of %s", delegation.ErrWider, r)
		}
	}
	for _, proof := range t.Proof {
		for _, call := range []hook.Call{{Tool: "Bash", Input: proof.Command, Dir: t.Dir}, {Tool: "WebFetch", Input: proof.HTTP}} {
			if call.Input != "" && !hook.Allowed(w.job.Permissions.Tools, call) {
				return fmt.Errorf("%w: the proof %q is not within the parent's tools", delegation.ErrWider, call.Input)
			}
		}
	}
	return nil
}

// same compares Providers as they are sent to a keeper, where empty is absent.
func same(a, b spec.Provider) bool {
	first, _ := json.Marshal(a) // a Provider always encodes
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}

// audience names a job together with its Providers and their scripts, so that an
// envelope does not open for one whose Providers have been edited since.
func audience(j *spec.Job) string {
	terms := slices.DeleteFunc(inspect.Terms(j, spec.Settings{}), func(t authority.Term) bool {
		return t.Section != "models" && (t.Section != "files" || strings.HasPrefix(t.Name, j.Dir+"/")) // it may write its own folder
	})
	return j.Name + " " + authority.Accept(terms, time.Time{}).Digest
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
		resolved[i] = disk.Resolve(path)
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
	now, spend := w.Ledger.Clock.Now(), w.Ledger.SpendEnvelope
	if w.Live.Reason == run.Reclaim { // it goes on with the one use, which began in time
		now, spend = time.Time{}, func(string, time.Time) (bool, error) { return true, nil }
	}
	e, err := delegation.Open(key, spawn.Envelope, audience(w.job), now, spend)
	if err == nil {
		err = scopeOf(w.job).Within(e.Scope)
	}
	if err != nil {
		return fmt.Errorf("the authority that it was spawned with does not hold: %w", err)
	}
	return nil
}
