package crontab

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/setup/recipefile"
	"github.com/walle/walle/spec"
)

// patience is how long a tick waits for `crontab -l`.
const patience = 5 * time.Second

// A Lookout tells one tick which jobs cron still runs. It reads the user's crontab
// at most once, and only if it is asked about an imported job.
type Lookout struct {
	files sync.Map // by path, a func that reads the recipe file once
	table func() (Table, error)
	twins func() ([]Twin, error)
}

// NewLookout returns a Lookout for a recipe folder. It reads nothing yet.
func NewLookout(recipes string) *Lookout {
	o := &Lookout{}
	o.table = sync.OnceValues(func() (Table, error) {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		return Own(ctx)
	})
	o.twins = sync.OnceValues(func() ([]Twin, error) {
		table, _ := o.table()
		set, err := spec.Load(recipes, nil)
		if err != nil {
			return nil, err
		}
		twins, _ := table.Twins(set)
		return twins, nil
	})
	return o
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
	table, err := o.table()
	if !slices.ContainsFunc(parse(table.String(), false), func(e entry) bool { return e.text == origin }) {
		return false, err
	}
	// A line that was written twice is two jobs, so it takes every recipe to tell whose this is.
	twins, err := o.twins()
	return err != nil || slices.ContainsFunc(twins, func(t Twin) bool { return t.Is(j) }), err
}
