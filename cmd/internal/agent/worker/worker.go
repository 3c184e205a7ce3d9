// Package worker carries out a run's prompts inside its keeper: it launches a model
// along the job's chain, meters it, answers its tool hook, and starts the next model
// when that is safe. It also hands tasks to other agents, and is a repair's Bench.
// The keeper, not it, owns the lease and the proofs.
package worker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/agent/route"
	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/control"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/budget"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state/live"
)

const (
	beatEvery = 250 * time.Millisecond
	// saveEvery bounds how much usage a keeper that dies can take with it.
	saveEvery = 2 * time.Second

	logIn = "log in again, or renew the key: "
)

var errCancelled = errors.New("cancelled through its supervisor")

// Agents is the keeper's way to models.
type Agents struct {
	Version string // walle's
}

// Obstacle holds a job back while every one of its routes is open, so that waiting
// for a probe is not a failure.
func (Agents) Obstacle(l *ledger.Ledger, j *spec.Job, r job.Record) *job.Obstacle {
	routes := route.Chain(j.Agent)
	if again := r.Again; again != nil && again.Reason == run.Reclaim && again.From > 0 {
		from, _ := l.Run(r, again.From) // if it is gone, so is what it tried
		routes = unspent(routes, from.Agent.All(), len(from.Completed()))
	}
	steps := route.Blocked(l, routes)
	if steps == nil {
		return nil
	}
	probe := slices.MinFunc(steps, func(a, b route.Step) int { return a.Until.Compare(b.Until) }).Until
	o := &job.Obstacle{State: job.Waiting, Cause: job.NoRoute, Detail: "no model can be tried before " + words.Time(probe) + ":\n" + steps.String()}
	switch {
	case steps.NeedLogin():
		o.State, o.Detail = job.NeedsSetup, logIn+o.Detail
	case !probe.After(l.Clock.Now()):
		o.Detail = "no model can be tried until another run's probe ends:\n" + steps.String()
	}
	return o
}

// A worker attends one run. Each track of a fix has one of its own.
type worker struct {
	*keeper.Stage
	*crew
	job    *spec.Job
	socket *control.Server

	track  string
	phase  int     // of its track
	launch *launch // the one in progress, if any
}

// A crew is what the workers of one run share.
type crew struct {
	version string
	session *live.Session
	changes func() []string // in the workspace, since the run began
	stop    func()

	mu      sync.Mutex
	workers []*worker
	agent   run.Agent
	status  live.Status
	saved   time.Time
	nudged  bool
}

// Attend opens the run's socket and its session with the supervisor.
func (a Agents) Attend(s *keeper.Stage) (keeper.Worker, error) {
	before := look(os.DirFS(s.Dir))
	w := &worker{Stage: s, job: s.Order.Job, crew: &crew{version: a.Version, agent: s.Agent}}
	w.changes = func() []string { return before.changes(look(os.DirFS(w.Dir))) }
	err := errors.Join(w.redeem(), w.takeReservation())
	if err != nil {
		return nil, err
	}
	if w.session, err = live.New(s.Ledger.Store).Open(s.Live.ID()); err != nil {
		return nil, err
	}
	w.inherit()
	if err = w.listen(); err != nil {
		return nil, errors.Join(err, w.session.Close())
	}
	if self, err := os.Executable(); err == nil { // the prompt tells the agent to run walle
		s.Setenv("PATH", environ.Env(s.Env()).Get("PATH")+string(filepath.ListSeparator)+filepath.Dir(self))
	}

	ctx, stop := context.WithCancel(context.Background())
	var beating sync.WaitGroup
	beating.Go(func() {
		for clock.Sleep(ctx, beatEvery) {
			w.beat()
		}
	})
	w.stop = func() {
		stop()
		beating.Wait()
	}
	return w, nil
}

// listen opens the worker's socket, and has it join the crew.
func (w *worker) listen() (err error) {
	if w.socket, err = control.Listen(w.answer); err != nil {
		return err
	}
	w.Setenv(control.Var, w.socket.Path)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.workers = append(w.workers, w)
	return nil
}

// takeReservation lowers the run's cost ceiling to what its pool had left for it.
func (w *worker) takeReservation() error {
	if !job.Pooled(w.job) {
		return nil
	}
	pool, err := w.Ledger.Pool(*w.job.Budget)
	if reserved, ok := pool.Reserved[w.Live.ID()]; ok && reserved.USD < budget.MaxCost(*w.job.Budget) {
		j, b := *w.job, *w.job.Budget
		spent, _ := run.Cost(w.agent.Earlier) // which counts toward the ceiling, but is already charged
		b.MaxCostUSD, j.Budget, w.job = min(b.MaxCostUSD, reserved.USD+spent), &b, &j
	}
	return err
}

// inherit passes on to a reclaim what a person had told the run that it takes over.
func (w *worker) inherit() {
	if w.Live.Reason != run.Reclaim || w.Live.From == 0 {
		return
	}
	if err := w.session.Inherit(run.ID(w.Live.Job, w.Live.From)); err != nil {
		w.Say("walle: what the earlier run had been told is lost: " + err.Error())
	}
}

// told keeps what a person has said, for this and every later model. The caller holds mu.
func (w *worker) told(texts []string) {
	for _, text := range texts {
		w.Say("walle: the agent is told: " + text)
		w.agent.Told = append(slices.Clip(w.agent.Told[max(0, len(w.agent.Told)-maxNotes+1):]), text)
	}
}

// beat keeps the session alive, and is the watchdog of the launches in progress.
func (w *worker) beat() {
	status, err := w.session.Beat()
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		w.status = status
	}
	for _, each := range w.workers {
		if l := each.launch; l != nil {
			l.watch(w.status, w.job.Agent.StallAfter)
			if l.unsaved && time.Since(w.saved) >= saveEvery {
				_ = each.save() // the result carries it in any case
			}
		}
	}
}

// Proceed waits out a pause.
func (w *worker) Proceed(ctx context.Context) error {
	for w.beat(); ; {
		w.mu.Lock()
		status := w.status
		w.mu.Unlock()
		if status.Cancelled {
			return errCancelled
		}
		if !status.Paused || !clock.Sleep(ctx, beatEvery) {
			return nil
		}
	}
}

// save records the work so far. The caller holds mu.
func (w *worker) save() error {
	w.saved = time.Now()
	if l := w.launch; l != nil {
		if l.unsaved = false; l.text != "" {
			w.agent.Answer = words.Cut(w.Masker.String(l.text), maxAnswer)
		}
	}
	a := w.agent
	a.Attempts = slices.Clone(a.Attempts)
	return w.Record(a)
}

// update changes the record of the run's work, and saves it.
func (w *worker) update(change func(*run.Agent)) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.agent)
	return w.save()
}

// used is all that counts toward the worker's ceilings. The caller holds mu.
func (w *worker) used() run.Usage {
	if w.track == "" {
		return w.agent.Counted()
	}
	return run.Total(slices.DeleteFunc(w.agent.All(), func(a run.Attempt) bool { return a.Phase != w.phase || a.Track != w.track }))
}

// current returns the worker's latest attempt. The caller holds mu.
func (w *worker) current() *run.Attempt {
	i := len(w.agent.Attempts) - 1
	for w.agent.Attempts[i].Track != w.track {
		i--
	}
	return &w.agent.Attempts[i]
}

// Close notes what changed in the workspace, and ends the session.
func (w *worker) Close() {
	w.socket.Close()
	w.stop()
	for _, kind := range []live.Kind{live.Steer, live.FollowUp} {
		texts, _ := w.session.Take(kind)
		for _, text := range texts {
			w.Say("walle: the run ended before its agent could be told: " + text)
		}
	}
	_ = w.update(func(a *run.Agent) { // the result carries it in any case
		for _, change := range abridged(w.changes()) {
			a.Changes = append(a.Changes, w.Masker.String(change))
		}
	})
	_ = w.session.Close()
}
