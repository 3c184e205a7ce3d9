package tick

import (
	"slices"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/spec"
)

// A Crontab says whether cron runs the line that a job was imported from.
type Crontab interface {
	Runs(*spec.Job) (bool, error)
}

// peek is Ledger.Peek, after bringing the record into line with the crontab. Every tick asks
// anew before it starts a job, so no write that was lost can have both schedulers run it.
func (t *tick) peek(s ledger.Subject, first bool) (r job.Record, changed bool, err error) {
	r, changed, err = t.Ledger.Peek(s)
	if err != nil || !first || t.crontab == nil || s.Job == nil || len(s.Job.Problems) > 0 { // an invalid recipe may not show its line
		return r, changed, err
	}
	follow, next := t.Ledger.FollowCron(t.crontab.Runs(s.Job)), r
	if err = follow(&next, t.Ledger.Clock.Now()); next.WithCron != r.WithCron || next.CronDoubt != r.CronDoubt || !slices.Equal(next.CronOn, r.CronOn) {
		r, err = t.Ledger.Step(s, follow)
		changed = false
	}
	return r, changed, err
}
