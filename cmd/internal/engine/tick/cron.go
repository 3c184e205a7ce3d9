package tick

import (
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/spec"
)

// A Crontab says whether cron runs the line that a job was imported from.
type Crontab interface {
	Runs(*spec.Job) (bool, error)
	Unanswered() bool
}

// peek is Ledger.Peek, after bringing the record into line with the crontab. Every tick asks
// anew before it starts a job, so no write that was lost can have both schedulers run it.
func (t *tick) peek(s ledger.Subject, first bool) (r job.Record, changed bool, err error) {
	r, changed, err = t.Ledger.Peek(s)
	if err != nil || !first || s.Job == nil {
		return r, changed, err
	}
	follow, next := t.followCron(s.Job), r
	if err = follow(&next, t.Ledger.Clock.Now()); next.WithCron != r.WithCron || next.CronDoubt != r.CronDoubt || !slices.Equal(next.CronOn, r.CronOn) {
		r, err = t.Ledger.Step(s, follow)
		changed = false
	}
	return r, changed, err
}

// followCron asks the crontab about a job, and returns the change that records its answer.
func (t *tick) followCron(j *spec.Job) ledger.Change {
	if t.crontab == nil || len(j.Problems) > 0 { // an invalid recipe may not show its line
		return func(*job.Record, time.Time) error { return nil }
	}
	live, unread := t.crontab.Runs(j)
	if unread != nil && t.crontab.Unanswered() {
		_, unknown := t.Ledger.Record(j.Name)
		live = unknown != nil // there is no earlier answer to go by
	}
	return t.Ledger.FollowCron(live, unread)
}
