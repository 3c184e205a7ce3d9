// Package site is a recipe folder together with its state: what every command
// and view works on. It finds and loads them, and changes nothing but this host's
// membership of the fleet that the Settings name.
package site

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/internal/name"
	"github.com/walle/walle/spec"
)

// A Site is a loaded recipe folder and its ledger.
type Site struct {
	*ledger.Ledger
	Set *spec.Set

	// Barred is why nothing may start or change, although there is state to see: the
	// Settings name a fleet that this state is not that of.
	Barred error
}

// A UsageError is a request that makes no sense here, as opposed to one that failed.
type UsageError struct {
	error
	Missing bool // it names something that does not exist
}

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...), false} }

// Missingf returns a UsageError about something that does not exist.
func Missingf(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...), true} }

// Open loads every recipe. The folders must be absolute.
func Open(recipes, state string, c clock.Clock) (*Site, error) {
	return open(state, c, func(lastValid *spec.Settings) (*spec.Set, error) { return spec.Load(recipes, lastValid) })
}

func open(state string, c clock.Clock, load func(lastValid *spec.Settings) (*spec.Set, error)) (*Site, error) {
	l := ledger.Open(state, c)
	l.HealOff = l.HealOff || l.LastTick().HealOff
	set, err := load(l.LastSettings())
	if err != nil {
		return nil, NoRecipes(err)
	}
	l, barred := l.Follow(set.Settings)
	l.Spread(set)
	l.AddSpawns(set)
	return &Site{l, set, barred}, nil
}

// OpenOrEmpty is Open, but takes a recipe folder that does not exist as empty.
func OpenOrEmpty(recipes, state string, c clock.Clock) (*Site, error) {
	if _, err := os.Stat(recipes); errors.Is(err, fs.ErrNotExist) {
		return &Site{Ledger: ledger.Open(state, c), Set: spec.Empty(recipes)}, nil
	}
	return Open(recipes, state, c)
}

// Subject finds a job by name, even one whose recipe is gone.
func (s *Site) Subject(name string) (ledger.Subject, error) {
	if j := s.Set.Job(name); j != nil {
		return ledger.About(j), nil
	}
	if j := s.Set.Job(job.Instance(name, s.Here)); j != nil {
		return ledger.About(j), nil
	}
	if all := s.Instances(name); len(all) > 0 {
		return ledger.Subject{}, Usagef("%s runs on each of its hosts, and %s is not one of them\n  hint: name one host's, such as %s", name, s.Here, all[0].Name)
	}
	if names, _ := s.Names(); slices.Contains(names, name) {
		return ledger.Subject{Name: name}, nil
	}
	return ledger.Subject{}, Missingf("there is no job named %q in %s\n  hint: %s", name, s.Set.Dir, s.suggest(name))
}

func (s *Site) suggest(typed string) string {
	var names []string
	for _, j := range s.Set.Jobs {
		names = append(names, j.Name)
	}
	return name.Hint(typed, names, "`walle status` lists the jobs")
}

// Job finds a valid job by name.
func (s *Site) Job(name string) (*spec.Job, error) {
	subject, err := s.Subject(name)
	switch {
	case err != nil:
		return nil, err
	case subject.Job == nil:
		return nil, Usagef("%s no longer has a recipe in %s", name, s.Set.Dir)
	case len(subject.Job.Problems) > 0:
		return nil, Usagef("%s has an invalid recipe:\n%s", name, job.Describe(subject.Job.Problems))
	}
	return subject.Job, nil
}

// Subjects lists the jobs that have a recipe, and then those that have only a record.
func (s *Site) Subjects() ([]ledger.Subject, error) {
	var all []ledger.Subject
	for _, j := range s.Set.Jobs {
		all = append(all, ledger.About(j))
	}
	names, err := s.Names()
	for _, name := range names {
		if s.Set.Job(name) == nil {
			all = append(all, ledger.Subject{Name: name})
		}
	}
	return all, err
}

// Find returns the run with an id, or the latest run of a job, and the job's record.
func (s *Site) Find(nameOrID string) (run.Run, job.Record, error) {
	name, n, isID := run.ParseID(nameOrID)
	if !isID {
		name = nameOrID
	}
	subject, err := s.Subject(name)
	if err != nil {
		return run.Run{}, job.Record{}, err
	}
	r, _, err := s.Peek(subject)
	if err != nil {
		return run.Run{}, r, err
	}
	if name = subject.Name; !isID {
		numbers, _ := s.RunNumbers(name)
		if n = slices.Max(append(numbers, r.LastRun)); n == 0 {
			return run.Run{}, r, fmt.Errorf("%s has not run yet\n  hint: `walle status %[1]s` says when it will", name)
		}
	}
	found, err := s.Run(r, n)
	if errors.Is(err, fs.ErrNotExist) {
		err = Missingf("there is no run %s\n  hint: `walle runs %s` lists those that are kept", run.ID(name, n), name)
	}
	return found, r, err
}
