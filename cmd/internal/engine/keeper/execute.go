package keeper

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/output"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/engine/workspace"
	"github.com/walle/walle/cmd/internal/model/authority"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
)

// An execution is one claimed run in progress.
type execution struct {
	*shift
	live   job.Live
	sh     *shell
	frozen []authority.File // the accepted files as the run found them
	worker Worker           // set for a job that has prompts or fixes

	haunted atomic.Bool // some process of the worker's could not be ended

	mu      sync.Mutex // held by the walk, but for when it waits
	outcome run.Outcome
}

// execute does a claimed run's work, and returns when its processes are gone or kept.
func (s *shift) execute(ctx context.Context, record job.Record, seat *seat) run.Outcome {
	x := &execution{shift: s, live: *record.Live}
	x.mu.Lock()
	ctx, stop := x.bound(ctx)
	defer stop()

	var err error
	x.sh, err = newShell(s.order, s.ledger.TempPath(x.live.Job))
	defer x.sh.close()
	log := output.NewLog(s.ledger.LogPath(x.live.Job, x.live.N))
	defer log.Close() // a run is not failed for want of its log
	var tail output.Tail
	if s.ledger.Fleet == nil {
		x.connect(ctx, log, seat)
	} else { // other hosts cannot read the log
		x.connect(ctx, io.MultiWriter(log, &tail), seat)
	}

	if err = errors.Join(err, x.begin()); err == nil {
		err = x.prepare(ctx, record)
	}
	if err == nil {
		x.checkpoint(run.Running)
		err = x.attend(record)
	}
	if err != nil {
		x.fail(ctx, run.Exited, "cannot start: "+x.sh.masker.String(err.Error()))
	} else {
		x.walk(ctx)
	}
	// Kept children are for a run that succeeded, and its proofs come after them.
	seat.haunted = x.sh.survivors || x.haunted.Load() || x.outcome.Error != "" && proc.HasChildren() && len(proc.EndChildren()) > 0
	x.outcome.Tail = x.sh.masker.String(tail.String())
	return x.outcome
}

// connect gives the run's commands their identity, their witnesses and their log.
func (x *execution) connect(ctx context.Context, log io.Writer, seat *seat) {
	sh, live := x.sh, x.live
	sh.base.Marker, sh.base.Inherit = live.Marker, seat.inherited()
	proc.MarkAlongside(live.Marker)
	sh.base.Started = func(leader proc.Identity) {
		seat.witnesses[0].testify(testimony{live.Marker, leader, live.N, live.Keeper})
	}
	sh.stdout, sh.stderr = log, log
	if x.order.Reason != "" {
		sh.stdout = io.MultiWriter(log, writerFunc(func(p []byte) { x.stream(ctx, Report{Stdout: slices.Clone(p)}) }))
		sh.stderr = io.MultiWriter(log, writerFunc(func(p []byte) { x.stream(ctx, Report{Stderr: slices.Clone(p)}) }))
	}
	slot := live.StartedAt
	if !live.Slot.IsZero() {
		slot = live.Slot
	} else if live.Trigger != nil {
		slot = live.Trigger.At
	}
	sh.setenv("WALLE_RUN", live.ID())
	sh.setenv("WALLE_REASON", string(live.Reason))
	sh.setenv("WALLE_SLOT", words.Time(slot))
	if x.order.Job.Budget != nil {
		sh.setenv("WALLE_CHECKPOINT", x.ledger.CheckpointPath(live.Job, live.N))
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

// begin keeps what the run starts with, and makes sure that the files which it will
// be held to are the accepted ones.
func (x *execution) begin() error {
	j := x.order.Job
	if j.RequireAcceptance {
		x.frozen = inspect.Frozen(j)
	}
	terms := authority.Terms(j, x.frozen, x.sh.masker.String)
	start := ledger.Start{Run: x.live.Run, Marker: x.live.Marker, Spec: map[string]string{}}
	for _, t := range terms {
		start.Spec[t.Name] = t.Shown
	}
	// The claim is what makes the run durable, and this job may be the one that frees the disk.
	_ = x.tenure.Begin(start)
	if !j.RequireAcceptance {
		return nil
	}
	accepted, err := x.ledger.Acceptance(j.Name)
	if objection := accepted.Objection(terms); err == nil && objection != "" {
		return errors.New(objection)
	}
	return err
}

// prepare takes over an earlier run's progress if there is one, and provides the
// workspace and the event.
func (x *execution) prepare(ctx context.Context, record job.Record) error {
	j := x.order.Job
	if x.live.From > 0 {
		if err := x.resume(record); err != nil {
			return err
		}
	}
	var place workspace.Place
	var err error
	if x.outcome.Workspace != "" {
		place, err = workspace.Reopen(j.Workspace, j.Dir, x.outcome.Workspace)
	} else {
		place, err = workspace.Prepare(ctx, j.Workspace, j.Dir, x.ledger.WorkspacePath(j.Name, x.live.N), x.sh.git)
	}
	if err != nil {
		return err
	}
	if x.sh.enter(place); j.Workspace.Mode != spec.Current {
		x.outcome.Workspace = place.Dir
	}
	if x.live.Trigger == nil {
		return nil
	}
	path, err := x.writeEvent()
	x.sh.setenv("WALLE_EVENT", path)
	return err
}
