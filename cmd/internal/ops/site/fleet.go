package site

import (
	"fmt"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/spec"
)

// Reach returns why a fleet's state cannot be read, or is not to be gone by. Asking
// first gives one error, where each job would otherwise look broken or new.
func (s *Site) Reach() error {
	if s.Fleet == nil {
		return nil
	}
	err := s.InForce()
	if err != nil && !strings.Contains(err.Error(), "\n  hint: ") {
		err = fmt.Errorf("%w\n  hint: the jobs' state is in etcd, so nothing starts here until this is mended; see `walle doctor`", err)
	}
	return err
}

// Preloaded returns the site for looking at every job: see ledger.Preloaded.
func (s *Site) Preloaded(more ...ledger.Part) (*Site, error) {
	l, err := s.Ledger.Preloaded(more...)
	if err == nil && s.Fleet != nil {
		// Each job that has no record is looked for in history, of which there is little while most are new.
		if names, _ := l.Names(); len(names) < len(s.Set.Jobs)/2 {
			l, err = l.Preloaded(ledger.Histories)
		}
	}
	return &Site{l, s.Set, s.Barred}, err
}

// Instances returns what a job that runs on each host is on each. Any other job has none.
func (s *Site) Instances(name string) (all []ledger.Subject) {
	prefix := job.Instance(name, "")
	first, _ := slices.BinarySearchFunc(s.Set.Jobs, prefix, func(j *spec.Job, name string) int { return strings.Compare(j.Name, name) })
	for _, j := range s.Set.Jobs[first:] {
		if !strings.HasPrefix(j.Name, prefix) {
			break
		}
		all = append(all, ledger.About(j))
	}
	return all
}
