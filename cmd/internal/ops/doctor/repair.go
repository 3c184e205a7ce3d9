package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/agent/route"
	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/notify"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// The repairs.
const (
	TestNotifications      = "test_notifications"
	RetryDeadNotifications = "retry_dead_notifications"
	ReprobeWorkers         = "reprobe_workers"
	RestoreState           = "restore_state"
)

// Repairs lists every repair.
func Repairs() []string { return append(Harmless(), TestNotifications, RetryDeadNotifications) }

// Harmless lists the repairs that send and replay nothing.
func Harmless() []string { return []string{RestoreState, ReprobeWorkers} }

// A Repair is what one bounded action did.
type Repair struct {
	ID     string `json:"id"`
	Status Status `json:"status"` // ok or error
	Detail string `json:"detail"`
	Cause  error  `json:"-"` // it may quote a channel's answer, so it is for the terminal only
}

// Mend makes one of Repairs. Without probe, it runs no job's command.
func Mend(ctx context.Context, s *site.Site, id string, probe bool) Repair {
	r := Repair{ID: id, Status: OK}
	if r.Cause = cmp.Or(s.Reach(), s.Barred); r.Cause != nil && id != TestNotifications {
		return Repair{id, Error, "it was not tried: see the check of the fleet", r.Cause}
	}
	switch id {
	case TestNotifications:
		r.Detail, r.Cause = testNotifications(ctx, s)
	case RetryDeadNotifications:
		r.Detail, r.Cause = retryDead(ctx, s)
	case ReprobeWorkers:
		r.Detail, r.Cause = reprobe(ctx, s, probe)
	case RestoreState:
		r.Detail, r.Cause = restore(s)
	}
	if r.Cause != nil {
		r.Status = Error
	}
	return r
}

func testNotifications(ctx context.Context, s *site.Site) (string, error) {
	n, now := notify.New(s.Ledger, s.Set.Settings), s.Clock.Now()
	if len(n.Channels) == 0 {
		return "there is no channel to test", errors.New("add one under `channels` in Settings")
	}
	notice := event.Notice{ID: fmt.Sprint(event.Self, ".test-", now.UnixMilli()), Type: event.Test, At: now, Message: "this is a test; alerts will arrive like it"}
	var results []string
	var causes error
	for i, err := range n.Broadcast(ctx, notice) {
		if err == nil {
			results = append(results, "channel "+n.Channels[i]+" took the test")
		} else {
			results, causes = append(results, "channel "+n.Channels[i]+" did not take the test"), errors.Join(causes, fmt.Errorf("%s: %w", n.Channels[i], err))
		}
	}
	return strings.Join(results, ", "), causes
}

func retryDead(ctx context.Context, s *site.Site) (string, error) {
	revived, err := s.Revive()
	warnings, pumpErr := notify.New(s.Ledger, s.Set.Settings).Pump(ctx)
	for _, w := range warnings {
		err = errors.Join(err, errors.New(w))
	}
	pending, _ := s.Outbox()
	return fmt.Sprintf("%s retried; %d still pending", words.Count(revived, "dead letter"), len(pending)), errors.Join(err, pumpErr)
}

func reprobe(ctx context.Context, s *site.Site, probe bool) (string, error) {
	recovered, checked, routes := 0, 0, 0
	var routeErr error
	for _, p := range s.Set.Providers {
		n, err := route.Reprobe(s.Ledger, p.Name)
		routes, routeErr = routes+n, errors.Join(routeErr, err)
	}
	err := eachJob(s, func(subject ledger.Subject, r job.Record) error {
		if keeper.NeedsRecovery(r) {
			lost, err := keeper.RecoverIfLost(s.Ledger, subject)
			if lost && r.Live != nil {
				recovered++
			}
			return err
		}
		if !probe || !action.MayCheck(subject.Job, r) {
			return nil
		}
		checked++
		return action.Retest(ctx, s, subject.Job, r)
	})
	detail := fmt.Sprintf("%s recovered; the requirements of %s checked", words.Count(recovered, "lost run"), words.Count(checked, "job"))
	if routes > 0 {
		detail += "; " + words.Count(routes, "open route") + " to be probed at the next use"
	}
	return detail, errors.Join(err, routeErr)
}

func restore(s *site.Site) (string, error) {
	rebuilt, runs := 0, 0
	err := eachJob(s, func(subject ledger.Subject, r job.Record) (err error) {
		_, readErr := s.Record(subject.Name)
		if j := subject.Job; j != nil && len(j.Problems) == 0 && (r.Damage != nil || readErr != nil && (r.LastRun > 0 || !errors.Is(readErr, fs.ErrNotExist))) {
			r, err = s.Restore(j)
			rebuilt++
		} else if r.Damage != nil {
			r, err = s.Step(subject, nil) // set aside now, and rebuilt when it has a recipe
		}
		mended, mendErr := s.MendHistory(r)
		runs += mended
		return errors.Join(err, mendErr, s.Reopen(r))
	})
	_, inboxErr := s.MendInbox()
	_, outboxErr := s.MendOutbox()
	err = errors.Join(err, inboxErr, outboxErr, s.StepSystem(func(*ledger.System, time.Time) {}))
	return fmt.Sprintf("%s rebuilt; %s set aside", words.Count(rebuilt, "job record"), words.Count(runs, "damaged run record")), err
}

// eachJob mends every job, and derives what follows.
func eachJob(s *site.Site, mend func(ledger.Subject, job.Record) error) error {
	subjects, err := s.Subjects()
	for _, subject := range subjects {
		r, _, jobErr := s.Peek(subject)
		if jobErr == nil {
			jobErr = mend(subject, r)
		}
		if stored, readErr := s.Record(subject.Name); jobErr == nil && readErr == nil {
			jobErr = s.Settle(stored, s.Set.Settings.Retention.Runs)
		}
		if jobErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", subject.Name, jobErr))
		}
	}
	return err
}
