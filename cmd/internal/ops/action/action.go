// Package action is what a person can do to a site. Each action is one step that
// any surface may call; none prints, asks or exits.
package action

import (
	"errors"
	"fmt"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/spec"
)

// step commits a change to a job, and derives what follows from it.
func step(s *site.Site, subject ledger.Subject, change ledger.Change) error {
	r, err := s.Step(subject, change)
	if err != nil {
		return err
	}
	return s.Settle(r, s.Set.Settings.Retention.Runs)
}

// Switch enables or disables a job. Enabling also resets its breaker.
func Switch(s *site.Site, name string, on bool) error {
	subject, err := s.Subject(name)
	if err != nil {
		return err
	}
	if j := subject.Job; on && j != nil && len(j.Problems) == 0 {
		if j.Deprecated != "" {
			return fmt.Errorf("%s is deprecated: %s\n  hint: take `deprecated` out of %s", name, j.Deprecated, j.File)
		} else if !j.Enabled {
			return fmt.Errorf("%s is switched off in its recipe\n  hint: take `enabled: false` out of %s", name, j.File)
		}
	}
	return step(s, subject, func(r *job.Record, now time.Time) error {
		if on {
			r.Enable(now)
		} else {
			r.Disable(now)
		}
		return nil
	})
}

// Accept freezes the terms that a person was shown.
func Accept(s *site.Site, p view.Proposal) error {
	r, err := s.Accept(p.Job, p.Frozen)
	if err != nil {
		return err
	}
	if r.Unaccepted != "" {
		return fmt.Errorf("%s changed while you were looking at it\n  hint: run `walle accept %[1]s` again", p.Name)
	}
	return s.Settle(r, s.Set.Settings.Retention.Runs)
}

// MaxEventBytes bounds the data of a webhook event.
const MaxEventBytes = 1 << 20

// Trigger queues one run of a webhook job for the next tick. It reports whether
// the event is new: one whose id was seen before is dropped.
func Trigger(s *site.Site, name, id, data string) (queued bool, err error) {
	j, err := s.Job(name)
	if err != nil {
		return false, err
	}
	if j.Trigger == nil || j.Trigger.Webhook == nil {
		return false, site.Usagef("%s has no webhook trigger\n  hint: to run it now, use `walle run %[1]s`", name)
	}
	err = step(s, ledger.About(j), func(r *job.Record, now time.Time) error {
		if r.Off || r.Damage != nil {
			return refusal(s, j)
		}
		return s.Offer(r, run.Trigger{ID: id, Source: run.Webhook, At: now}, data)
	})
	if errors.Is(err, job.ErrDuplicate) {
		return false, nil
	} else if errors.Is(err, job.ErrBacklog) {
		err = fmt.Errorf("%s did not take the event: %w\n  hint: see why with `walle status %[1]s`, then send it again", name, err)
	}
	return err == nil, err
}

// refusal says why a job cannot do what a person asked, as status would.
func refusal(s *site.Site, j *spec.Job) error {
	v := view.JobOf(s, j)
	if v.Fix == nil {
		return fmt.Errorf("%s cannot run: %s\n  hint: %s", j.Name, v.Why, v.Then)
	}
	return fmt.Errorf("%s cannot run: %s\n  hint: %s", j.Name, v.Why, *v.Fix)
}
