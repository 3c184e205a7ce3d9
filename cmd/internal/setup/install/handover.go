package install

import (
	"errors"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/setup/crontab"
	"github.com/walle/walle/spec"
)

// FollowCrontab does at once what the next tick would: it keeps each imported job off while its
// line is live in table, and starts it from the next slot once that line is gone. It returns
// the jobs whose lines are live.
func FollowCrontab(l *ledger.Ledger, set *spec.Set, table crontab.Table) (left []string, err error) {
	twins := table.LeftToCron(set)
	for _, j := range set.Jobs {
		live := twins.Has(j)
		if live {
			left = append(left, j.Name)
		} else if r, _ := l.Record(j.Name); len(j.Problems) > 0 || !r.WithCron && len(r.CronOn) == 0 { // an invalid recipe may not show its line
			continue
		}
		_, failed := l.Step(ledger.About(j), l.FollowCron(live, nil))
		err = errors.Join(err, failed)
	}
	return left, err
}
