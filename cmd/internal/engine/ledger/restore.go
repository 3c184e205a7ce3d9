package ledger

import (
	"errors"
	"io/fs"
	"time"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/spec"
)

// Restore rebuilds a damaged job record from history, on a person's word. Jobs
// that are not cautious need no such word.
func (l *Ledger) Restore(j *spec.Job) (job.Record, error) {
	return l.Step(About(j), func(r *job.Record, now time.Time) error {
		if r.Damage == nil {
			return nil
		}
		return l.restore(j, r, now)
	})
}

func (l *Ledger) restore(j *spec.Job, r *job.Record, now time.Time) error {
	numbers, err := l.RunNumbers(j.Name)
	if err != nil {
		return err
	}
	journal, err := l.Journal(j.Name)
	if !absent(err) {
		return err
	}
	past := job.Past{Disabled: journal.Disabled, ResetAt: journal.ResetAt, Reviews: map[int]run.Review{}}
	past.Events, past.Raised = l.keptEvents(j.Name), l.raised(j.Name)
	_, err = l.Item(job.ConditionID(j.Name, event.CorruptRecord))
	past.Reported = err == nil
	for i, n := range numbers {
		past.Highest = n
		old, err := l.Result(j.Name, n)
		if err != nil && absent(err) && i == len(numbers)-1 {
			var start Start
			start, err = l.Start(j.Name, n)
			old, past.Marker = start.Run, start.Marker
		}
		if !absent(err) {
			return err
		}
		if err == nil {
			past.Runs = append(past.Runs, old)
		}
		if review, err := l.Review(j.Name, n); err == nil {
			past.Reviews[n] = review
		}
	}
	defined := r.Defined
	r.Restore(j, past, l.JitterSeed(), now)
	r.Define(defined)
	return nil
}

// raised returns a job's conditions as the inbox has them, so that a rebuilt record can clear them.
func (l *Ledger) raised(name string) map[string]event.Condition {
	conditions := map[string]event.Condition{}
	items, _ := l.Inbox() // those that cannot be read are raised anew
	for _, i := range items {
		if i.ID == job.ConditionID(name, i.Type) && i.Type != event.CorruptRecord {
			conditions[i.ID] = event.Condition{Type: i.Type, Run: i.Run, Message: i.Message, Next: i.Next, Inbox: true, Since: i.Since}
		}
	}
	return conditions
}

// absent reports whether err, if any, means only that a record is not to be had.
// Any other error may pass, and must not be built upon.
func absent(err error) bool {
	return err == nil || errors.Is(err, fs.ErrNotExist) || asCorrupt(err) != nil
}
