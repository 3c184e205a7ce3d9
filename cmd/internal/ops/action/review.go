package action

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/inbox"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// Review acknowledges one finished run, or one other incident in the inbox. It
// changes nothing else: a hold stays, and nothing runs.
func Review(s *site.Site, id string) error {
	if _, _, isRun := run.ParseID(id); isRun {
		return file(s, id, run.Review{})
	}
	item, err := s.Item(id)
	if errors.Is(err, fs.ErrNotExist) {
		return site.Missingf("there is no item %q in the inbox\n  hint: `walle inbox` lists them", id)
	} else if err != nil {
		return err
	}
	return dismiss(s, item)
}

// dismiss closes an item that no run stands behind and nothing else would close.
func dismiss(s *site.Site, item inbox.Item) error {
	system, _ := s.System()
	owner, _ := s.Record(item.Job)
	_, ours := system.Raised[item.ID]
	if _, theirs := owner.Raised[item.ID]; ours || theirs && s.Set.Job(item.Job) != nil {
		return fmt.Errorf("%s is not an incident to review: it leaves the inbox once it is no longer true\n  hint: %s", item.ID, item.Next)
	}
	if item.Job == "" {
		return s.StepSystem(func(system *ledger.System, now time.Time) { system.Dismiss(event.Owner{}, item.ID, now) })
	}
	return step(s, ledger.Subject{Name: item.Job, Job: s.Set.Job(item.Job)}, func(r *job.Record, now time.Time) error {
		r.Dismiss(event.Owner{Job: item.Job}, item.ID, now)
		return nil
	})
}

// Reconcile records what a person found out about a run that went to Needs You,
// and lifts its hold. It never runs that work again.
func Reconcile(s *site.Site, id string, resolution run.Resolution, note string) error {
	if !IsResolution(resolution) {
		return site.Usagef("the resolution must be completed, not_fired or cancel")
	}
	if note = strings.TrimSpace(note); note == "" {
		return site.Usagef("the note must say what you checked")
	}
	return file(s, id, run.Review{Resolution: resolution, Note: note})
}

// IsResolution reports whether Reconcile would take r.
func IsResolution(r run.Resolution) bool {
	return r == run.Completed || r == run.NotFired || r == run.Abandoned
}

// Reconcilable returns the run with this id, if Reconcile would take it.
func Reconcilable(s *site.Site, id string) (run.Run, error) {
	r, _, err := s.Find(id)
	if err != nil {
		return r, err
	}
	if _, _, isID := run.ParseID(id); !isID {
		return r, site.Usagef("name the run, not the job\n  hint: `walle recovery ls` lists those that wait")
	}
	if r.Status != run.NeedsYou {
		return r, fmt.Errorf("run %s is %s, so there is nothing to reconcile", id, r.Status)
	}
	if was, err := s.Review(r.Job, r.N); err == nil && was.Resolution != "" {
		return r, fmt.Errorf("run %s was already reconciled as %s", id, was.Resolution)
	}
	return r, nil
}

func file(s *site.Site, id string, review run.Review) error {
	r, _, err := s.Find(id)
	if review.Resolution != "" {
		r, err = Reconcilable(s, id)
	}
	if err != nil {
		return err
	}
	if r.Status == run.Running {
		return fmt.Errorf("run %s is still running, so it cannot be reviewed yet", id)
	}
	subject := ledger.Subject{Name: r.Job, Job: s.Set.Job(r.Job)}
	if subject.Job != nil {
		review.Note = secrets.OfJob(subject.Job, s.Set.Settings).String(review.Note)
	}
	return step(s, subject, func(record *job.Record, now time.Time) error {
		review.At = now
		record.Review(r.N, review)
		return nil
	})
}
