package install

import (
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/tick"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/setup/crontab"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

const withCronKey = "with-cron"

// withCron lists the jobs whose lines are live in this host's crontab. It is there only while there are any.
type withCron struct {
	Jobs []string `json:"jobs"`
}

// FollowCrontab keeps each imported job off while its line is live in table, and starts
// it from the next slot once that line is gone. It returns the jobs that cron still has.
func FollowCrontab(l *ledger.Ledger, set *spec.Set, table crontab.Table) ([]string, error) {
	was, err := state.Get[withCron](l.Store, withCronKey)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	twins, _ := table.Twins(set)
	var come, kept, gone []string
	for _, twin := range twins {
		if !slices.Contains(was.Jobs, twin.Job.Name) {
			come = append(come, twin.Job.Name)
		}
	}
	for _, name := range was.Jobs {
		j := set.Job(name) // an invalid recipe may not show its line
		if j != nil && len(j.Problems) > 0 || slices.ContainsFunc(twins, func(t crontab.Twin) bool { return t.Job == j }) {
			kept = append(kept, name)
		} else {
			gone = append(gone, name)
		}
	}
	if len(come)+len(gone) == 0 {
		return kept, nil
	}
	// A job is listed before it goes off, so that a crash cannot leave it off for good.
	if err := listWithCron(l, slices.Concat(was.Jobs, come)); err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(come, gone) {
		_, err := l.Step(ledger.Subject{Name: name, Job: set.Job(name)}, func(r *job.Record, now time.Time) error {
			r.WithCron = slices.Contains(come, name)
			r.Slots.Cede(now)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	kept = append(kept, come...)
	return kept, listWithCron(l, kept)
}

func listWithCron(l *ledger.Ledger, jobs []string) error {
	if len(jobs) == 0 {
		return l.Store.Delete(withCronKey)
	}
	return state.Update(l.Store, withCronKey, func(w *withCron, _ bool) error {
		w.Jobs = jobs
		return nil
	})
}

// Chore has ticks watch the crontab while it has any job's line, which a person may remove by hand.
func Chore() tick.Chore {
	waiting := func(l *ledger.Ledger) bool {
		_, err := state.Get[withCron](l.Store, withCronKey)
		return !errors.Is(err, fs.ErrNotExist)
	}
	return tick.Chore{Name: "the jobs left to cron", Urgent: waiting, Do: func(l *ledger.Ledger, recipes string) error {
		if !waiting(l) {
			return nil
		}
		table, err := crontab.Own(context.Background())
		if _, noCron := exec.LookPath("crontab"); err != nil && noCron == nil {
			return err
		}
		set, err := spec.Load(recipes, l.LastSettings())
		if err != nil {
			return err
		}
		l.Spread(set)
		_, err = FollowCrontab(l, set, table)
		return err
	}}
}
