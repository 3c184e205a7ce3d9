// Package soak runs the matrix again and again, and beside it drives one lasting
// store through seeded random faults. It must not count time in which it did not
// run, nor change a report that has its verdict.
package soak

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/walle/walle/cmd/internal/ops/reportfile"
	"github.com/walle/walle/cmd/internal/ops/resilience/matrix"
	"github.com/walle/walle/state"
)

const leaseName = "soak"

// Options say which soak to run.
type Options struct {
	File    reportfile.File
	Version string
	Plan    Plan // for a new soak; one that resumes keeps its own
	// Agree may refuse to resume a soak with this plan.
	Agree    func(Plan) error
	Progress func(line string)
}

type soak struct {
	Options
	report Report
	watch  *stopwatch
}

// workFolder holds a soak's lease, its lasting store and any evidence. It is
// beside the report, to outlive a restart, and hidden, to be taken for no recipe.
func workFolder(f reportfile.File) string {
	return filepath.Join(filepath.Dir(f.Path), "."+filepath.Base(f.Path)+".work")
}

// Running reports whether some process is at work on a report.
func Running(f reportfile.File) (bool, error) { return state.Open(workFolder(f)).Held(leaseName) }

// Run starts a soak or resumes it, and returns its report once that has a
// verdict. After an error, the report is as of the last checkpoint.
func Run(ctx context.Context, o Options) (Report, error) {
	s := &soak{Options: o}
	if _, err := s.load(); err != nil { // so that a refusal leaves no trace
		return s.report, err
	}
	lease, err := state.Open(workFolder(o.File)).Hold(leaseName)
	if errors.Is(err, state.ErrHeld) {
		return s.report, fmt.Errorf("another soak is writing %s\n  hint: wait for it, or name another file with --report", o.File.Path)
	} else if err != nil {
		return s.report, err
	}
	defer lease.Release()
	if err := s.begin(); err != nil {
		return s.report, err
	}

	s.watch = startStopwatch()
	defer s.watch.stop()
	if err := s.cycles(ctx); err != nil || s.report.Status != matrix.Pass {
		return s.report, err
	}
	return s.report, os.RemoveAll(workFolder(o.File))
}

// load reads the report, if there is one, and refuses it unless it can be resumed.
func (s *soak) load() (found bool, err error) {
	s.report = Report{}
	switch found, err = s.File.Read(&s.report); {
	case err != nil || !found:
		return false, err
	case s.report.Finished():
		return true, fmt.Errorf("%s is the report of a finished soak (%s), and is never overwritten\n  hint: move it, or name another file with --report", s.File.Path, s.report.Status)
	case s.report.Walle != s.Version:
		return true, fmt.Errorf("%s was begun by walle %s, and would prove nothing about %s\n  hint: move it, or name another file with --report", s.File.Path, s.report.Walle, s.Version)
	}
	return true, s.Agree(s.report.Plan)
}

func (s *soak) begin() error {
	found, err := s.load()
	if err != nil {
		return err
	}
	now := stamp(time.Now())
	if found {
		s.report.Gaps = append(s.report.Gaps, Gap{"restart", s.report.UpdatedAt, now})
		s.Progress(fmt.Sprintf("resuming at cycle %d, with seed %d", len(s.report.Cycles)+1, s.report.Seed))
	} else {
		s.report = Report{Kind: Kind, Walle: s.Version, Status: Unfinished, Plan: s.Plan, StartedAt: now, Gaps: []Gap{}, Cycles: []Cycle{}}
		s.Progress(fmt.Sprintf("starting, with seed %d and the report in %s", s.report.Seed, s.File.Path))
		if err := os.RemoveAll(s.path(storeFolder)); err != nil { // of a report that was since moved
			return err
		}
	}
	return s.checkpoint()
}

// cycles goes on until there is a verdict. A soak ends with a cycle, so that none
// of its time is a wait that nothing was checked after.
func (s *soak) cycles(ctx context.Context) error {
	for {
		took, err := s.cycle(ctx)
		if err == nil {
			err = s.checkpoint()
		}
		if err != nil || s.report.Finished() {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(duration(s.report.IntervalMS)-took, duration(s.report.DurationMS-s.report.SoakedMS))):
		}
	}
}

func (s *soak) checkpoint() error {
	if s.report.UpdatedAt = stamp(time.Now()); s.report.Finished() {
		s.report.FinishedAt = s.report.UpdatedAt
	}
	return s.File.Write(s.report)
}

func (s *soak) path(name string) string { return filepath.Join(workFolder(s.File), name) }
