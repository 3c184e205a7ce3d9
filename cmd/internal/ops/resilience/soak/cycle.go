package soak

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/resilience/lab"
	"github.com/walle/walle/cmd/internal/ops/resilience/matrix"
)

// The folders in a soak's work folder.
const (
	storeFolder  = "store"
	matrixFolder = "matrix"
)

// cycle runs the next cycle and adds it to the report. One that the machine slept
// through adds no time: it is run again if it passed, and a failure still stands.
func (s *soak) cycle(ctx context.Context) (took time.Duration, err error) {
	r := &s.report
	waited, gaps := s.watch.lap()
	r.Gaps = append(r.Gaps, gaps...)

	c := Cycle{N: len(r.Cycles) + 1, Status: matrix.Pass, StartedAt: stamp(time.Now())}
	failure, err := s.play(ctx, &c)
	if err != nil {
		return 0, err
	}
	took, gaps = s.watch.lap()
	if r.Gaps = append(r.Gaps, gaps...); len(gaps) > 0 && failure != nil {
		failure.Detail += " (the machine slept during this cycle, which may be the cause)"
	} else if len(gaps) > 0 {
		s.Progress(fmt.Sprintf("cycle %d was cut by a sleep, and does not count", c.N))
		return duration(r.IntervalMS), nil
	}
	c.DurationMS = took.Milliseconds()
	r.SoakedMS += (waited + took).Milliseconds()
	if failure != nil {
		failure.Cycle, failure.Replay = c.N, s.replay()
		c.Status, r.Status, r.Failure = matrix.Fail, matrix.Fail, failure
	} else if r.SoakedMS >= r.DurationMS {
		r.Status = matrix.Pass
	}
	r.Cycles = append(r.Cycles, c)
	s.Progress(fmt.Sprintf("cycle %d: %s; soaked %s of %s", c.N, c.Status, words.Duration(duration(r.SoakedMS)), words.Duration(duration(r.DurationMS))))
	return took, nil
}

func (s *soak) play(ctx context.Context, c *Cycle) (*Failure, error) {
	_ = os.RemoveAll(s.path(matrixFolder)) // what a cycle that was cut short left; a new matrix does not mind it
	if err := os.MkdirAll(s.path(matrixFolder), 0o700); err != nil {
		return nil, err
	}
	m, err := matrix.Run(ctx, matrix.Options{Only: s.report.Only, Dir: s.path(matrixFolder), Progress: func(string) {}})
	if err != nil {
		return nil, err
	}
	c.Scenarios, c.CrashPoints = len(m.Scenarios), m.CrashPoints
	if i := slices.IndexFunc(m.Scenarios, func(r matrix.Result) bool { return r.Status == matrix.Fail }); i >= 0 {
		failed := m.Scenarios[i]
		return &Failure{Detail: failed.Name + ": " + failed.Detail, Evidence: *failed.Evidence}, nil
	}

	// A cycle that is run again gets a later week, since the store has seen part of its first.
	l := lab.Open(ctx, s.path(storeFolder))
	c.Store = drive(l, s.report.Seed, c.N, c.N-1+len(s.report.Gaps))
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if cause := l.Err(); cause != nil {
		return &Failure{Detail: "the lasting store: " + cause.Error(), Evidence: s.path(storeFolder)}, nil //nolint:nilerr // it is the verdict
	}
	return nil, nil
}

// replay returns the command that deals the same faults again, without the waits.
func (s *soak) replay() string {
	r := s.report
	command := fmt.Sprintf("walle resilience soak --seed %d --duration %s --interval 0s --report replay-%[1]d.json", r.Seed, duration(r.DurationMS))
	for _, name := range r.Only {
		command += " --only " + name
	}
	return command
}
