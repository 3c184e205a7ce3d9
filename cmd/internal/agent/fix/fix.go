// Package fix repairs a failing check in a git worktree. It gathers evidence, hands
// it to a fixer, judges the change, and stops by rule. It believes nothing that a
// fixer says but a doubt, and knows neither models nor keepers: a Bench stands for both.
package fix

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// A Task is one fix phase of one run.
type Task struct {
	*spec.Fix
	Job      *spec.Job
	Run      string // its id
	Branch   string // for its result; one that is taken gets a number
	Folder   string // for its feedback, diff and report
	Recipes  string
	Version  string // walle's
	Settings spec.Settings
	Ledger   *ledger.Ledger
	Masker   *mask.Masker

	Say     func(string)           // adds a line to the run's log
	Save    func(run.Repair) error // makes the record durable
	Changed func([]string)         // is told what the diff holds, as "added FILE" and so on
	// Bench provides the place where a track works. That of the unnamed track and
	// of the merge is the run's own worktree; any other starts at commit.
	Bench func(ctx context.Context, track, commit string) (Bench, error)
}

// A Bench is a worktree, with the means to work in it.
type Bench interface {
	Top() string
	Env() []string
	// Exec runs a process. Its output goes to the run's log unless it is quiet.
	Exec(ctx context.Context, c proc.Command, quiet bool) (proc.Result, error)
	// Ask gives a prompt to the job's models, calling reset before each. An error is a Halt.
	Ask(ctx context.Context, q Question) (answer string, err error)
	Close()
}

// A Question is one attempt, as a model gets it.
type Question struct {
	Prompt string
	Dir    string
	Env    []string     // more variables
	Reset  func() error // takes back what a model that failed left behind
}

// A Halt is why no model finished an attempt.
type Halt struct {
	Stop    run.Stop
	Verdict run.Verdict
	Message string
}

func (h Halt) Error() string { return h.Message }

// A repair is a Task in progress.
type repair struct {
	Task
	mu     sync.Mutex
	record run.Repair
}

// tidyTime is how long a repair that was cut off has to leave its branch and report.
const tidyTime = 20 * time.Second

// Run carries a repair on from its record. With an error it has not come to an end,
// and a later run can go on with it.
func Run(ctx context.Context, t Task, record run.Repair) (run.Repair, error) {
	r := &repair{Task: t, record: record}
	own := ""
	if len(t.Tracks) > 0 {
		own = run.Merge
	}
	bench, err := t.Bench(ctx, own, "")
	if err != nil {
		return record, err
	}
	defer bench.Close()
	if err := r.reopen(ctx, treeOf(bench)); err != nil {
		return record, err
	}
	main := r.track(own, bench, t.Check)
	start, err := r.begin(ctx, main.tree)
	if err != nil {
		return r.record, err
	}
	if own == run.Merge {
		err = r.runTracks(ctx, main, start)
	} else {
		err = main.work(ctx, start)
	}
	tidying, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(tidyTime, stop) })()
	// A new tree spares nothing of the setup's, which a later run would take for a person's work.
	err = errors.Join(err, r.conclude(tidying, treeOf(bench), err))
	if ctx.Err() == nil {
		r.catalog(ctx)
	}
	return r.record, err
}

// reopen takes up a repair that has left its report. What has changed in the worktree
// since then is a person's work, so the repair starts anew from that.
func (r *repair) reopen(ctx context.Context, tree *tree) error {
	if r.record.Report == "" {
		return nil
	}
	head := r.head()
	now, err := tree.snapshot(ctx, head, uncommitted)
	if err != nil {
		return err
	}
	if r.record.Report = ""; now != head {
		r.record = run.Repair{Phase: r.record.Phase, Base: r.record.Base}
	}
	return r.Save(r.record)
}

// head is the commit that the run's own worktree is at between attempts.
func (r *repair) head() string {
	head := r.record.Base
	for _, t := range r.record.Tracks {
		if t.Name == "" || t.Name == run.Merge {
			return t.Head
		}
		head = t.Start
	}
	return head
}

// begin returns the commit that the tracks start from: the worktree as it stands,
// unless they have already started.
func (r *repair) begin(ctx context.Context, tree *tree) (string, error) {
	if i := slices.IndexFunc(r.record.Tracks, func(t run.Track) bool { return t.Name != run.Merge }); i >= 0 {
		return r.record.Tracks[i].Start, nil
	}
	start, err := tree.snapshot(ctx, "HEAD", uncommitted)
	if r.record.Base == "" {
		r.record.Base = start
	}
	return start, err
}

// progress returns a track's record so far.
func (r *repair) progress(name string) (run.Track, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.record.Tracks, func(t run.Track) bool { return t.Name == name }); i >= 0 {
		return r.record.Tracks[i].Clone(), true
	}
	return run.Track{Name: name}, false
}

// save makes a track's record durable.
func (r *repair) save(t run.Track) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	tracks := slices.Clone(r.record.Tracks)
	if i := slices.IndexFunc(tracks, func(old run.Track) bool { return old.Name == t.Name }); i >= 0 {
		tracks[i] = t.Clone()
	} else {
		tracks = append(tracks, t.Clone())
	}
	r.record.Tracks = tracks
	return r.Save(r.record)
}
