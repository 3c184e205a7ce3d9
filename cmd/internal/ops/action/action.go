// Package action is what a person can do to a site. Each action is one step that
// any surface may call; none prints, asks or exits.
package action

import (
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
	if err := checkPack(p.Job); err != nil {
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
