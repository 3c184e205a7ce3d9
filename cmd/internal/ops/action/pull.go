package action

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

// Pull copies the fleet's state into this host's files, and leaves. It first closes the
// store for good, so that no other host starts anything, and waits for the runs that are going.
func Pull(ctx context.Context, s *site.Site, waiting func(what string)) (Moved, error) {
	if s.Fleet == nil {
		return Moved{}, view.NoFleet(s)
	}
	lease, err := holdMove(s)
	if err != nil {
		return Moved{}, err
	}
	defer lease.Release()
	v := Moved{Host: s.Here, Prefix: s.Fleet.Prefix, Others: slices.DeleteFunc(s.HostNames(), func(h string) bool { return h == s.Here })}
	if err := closeForPull(ctx, s, waiting); err != nil {
		return v, err
	}
	records, err := s.Pull()
	if v.Records = &records; err == nil {
		err = carryOver(s, func(plain string) (from, to string) { return job.Instance(plain, s.Here), plain })
	}
	if err == nil {
		_, err = s.Leave()
	}
	return v, unfinished("pull", err)
}

func closeForPull(ctx context.Context, s *site.Site, waiting func(string)) error {
	was, err := s.Move()
	pulled := ledger.Move{Stage: ledger.Pulled, Host: s.Here}
	switch {
	case err != nil:
		return err
	case was.Stage == ledger.Pulled:
		return drain(ctx, s, waiting)
	case was.Stage != "":
		return was.Err()
	}
	if err := s.SetMove(was, pulled); err != nil {
		return err
	}
	if err := drain(ctx, s, waiting); err != nil {
		return errors.Join(err, unfinished("pull", s.SetMove(pulled, was)))
	}
	return nil
}

// drain waits until no keeper is at work, and publishes the results that this host has kept.
func drain(ctx context.Context, s *site.Site, waiting func(string)) error {
	names, err := running(s, s.Ledger)
	if err == nil && len(names) > 0 {
		waiting(areRunning(names) + " still running")
	}
	for ; err == nil && len(names) > 0; names, err = s.Running(names) {
		if !clock.Sleep(ctx, 200*time.Millisecond) {
			return errors.New("interrupted, and nothing was copied")
		}
	}
	kept, keptErr := s.Unpublished()
	for _, k := range kept {
		_, _, deliverErr := s.Deliver(k)
		keptErr = errors.Join(keptErr, deliverErr)
	}
	return cmp.Or(err, keptErr)
}
