// Package action is what a person can do to a site. Each action is one step that
// any surface may call; none prints, asks or exits.
package action

import (
	"cmp"
	"fmt"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/spec"
)

// step commits a change to a job, and derives what follows from it.
func step(s *site.Site, subject ledger.Subject, change ledger.Change) error {
	if s.Barred != nil {
		return s.Barred
	}
	r, err := s.Step(subject, change)
	if err != nil {
		return err
	}
	return s.Settle(r, s.Set.Settings.Retention.Runs)
}

// Switch enables or disables a job. Enabling also resets its breaker. The plain name of
// a job that runs on each host stands for all its instances.
func Switch(s *site.Site, name string, on bool) error {
	subjects, err := view.Subjects(s, []string{name})
	for i := 0; i < len(subjects) && err == nil; i++ {
		err = switchOne(s, subjects[i], on)
	}
	return err
}

func switchOne(s *site.Site, subject ledger.Subject, on bool) error {
	name := subject.Name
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
	if err := cmp.Or(s.Barred, checkPack(p.Job), checkCurrent(s, p)); err != nil {
		return err
	}
	r, err := s.Accept(p.Job, p.Frozen)
	if err != nil {
		return err
	}
	if r.Unaccepted != "" {
		return fmt.Errorf("%s changed while you were looking at it\n  hint: run `walle accept %[1]s` again", p.Name)
	}
	return s.Settle(r, s.Set.Settings.Retention.Runs)
}

// refusal says why a job cannot do what a person asked, as status would.
func refusal(s *site.Site, j *spec.Job) error {
	v := view.JobOf(s, j)
	if v.Fix == nil {
		return fmt.Errorf("%s cannot run: %s\n  hint: %s", j.Name, v.Why, v.Then)
	}
	return fmt.Errorf("%s cannot run: %s\n  hint: %s", j.Name, v.Why, *v.Fix)
}
