package crontab

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/spec"
)

// patience is how long a tick waits for `crontab -l`.
const patience = 5 * time.Second

// A Lookout tells one tick which jobs cron still runs. It reads the user's crontab
// at most once, and only if it is asked about an imported job.
type Lookout struct {
	files sync.Map                        // by path, a func that reads the recipe file once
	lines func() (map[string]bool, error) // the text of each live line
	twins func() (Left, error)
}

// NewLookout returns a Lookout for a recipe folder. It reads nothing yet.
func NewLookout(recipes string) *Lookout {
	table := sync.OnceValues(func() (Table, error) { return own(context.Background(), patience) })
	return &Lookout{
		lines: sync.OnceValues(func() (map[string]bool, error) {
			t, err := table()
			live := map[string]bool{}
			for _, e := range parse(t.String(), false) {
				live[e.text] = true
			}
			return live, err
		}),
		twins: sync.OnceValues(func() (Left, error) {
			set, err := spec.Load(recipes, nil)
			if err != nil {
				return nil, err
			}
			t, _ := table()
			return t.LeftToCron(set), nil
		}),
	}
}

// Runs reports whether the line that j was imported from is live. With an error, true means
// that such a line is, though it may be another job's, and false means nothing.
func (o *Lookout) Runs(j *spec.Job) (bool, error) {
	if job.OneOff(j) { // it has no file
		return false, nil
	}
	open, _ := o.files.LoadOrStore(j.File, sync.OnceValues(func() (*recipefile.File, error) { return openImported(j.File) }))
	file, err := open.(func() (*recipefile.File, error))()
	if file == nil {
		return false, err
	}
	origin := originOf(file, j)
	if origin == "" {
		return false, nil
	}
	if live, err := o.lines(); !live[origin] {
		return false, err
	}
	// A line that was written twice is two jobs, so it takes every recipe to tell whose this is.
	twins, err := o.twins()
	return err != nil || twins.Has(j), err
}

// Unanswered reports whether this user may have a crontab that could not be read. One who has
// no crontab command, or is denied it, cannot have imported lines of their own here.
func (o *Lookout) Unanswered() bool {
	_, err := o.lines()
	f, started := errors.AsType[proc.Failure](err)
	return started && !strings.Contains(f.Said, "not allowed")
}
