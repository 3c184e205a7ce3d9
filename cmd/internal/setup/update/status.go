package update

import (
	"context"
	"errors"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/tick"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/state"
)

const (
	statusKey     = "update-status"
	checkTimeout  = 10 * time.Second
	checkInterval = 24 * time.Hour
	maxError      = 500
)

// A Status is a feed's last answer, and how the last attempt to get one went.
type Status struct {
	Feed      string    `json:"feed"` // a digest, since its address may hold a secret
	Stable    string    `json:"stable,omitempty"`
	Beta      string    `json:"beta,omitempty"`
	CheckedAt time.Time `json:"checked_at,omitzero"`

	AttemptedAt time.Time `json:"attempted_at"`
	Error       string    `json:"error,omitempty"`
}

// Status reads the last check of this feed. It is zero if there has been none.
func (u *Updater) Status() (Status, error) {
	s, err := ledger.Read[Status](u.Ledger, statusKey)
	if s.Feed != job.Digest(u.Feed) {
		s = Status{}
	}
	return s, err
}

// Check asks the feed, records how that went, and returns the channel's latest
// release, which has no version if there is none.
func (u *Updater) Check(ctx context.Context) (Release, error) {
	if u.Feed == "" {
		return Release{}, errNoFeed
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	all, err := u.releases(ctx)
	return latest(all, u.Beta), errors.Join(err, u.editStatus(func(s *Status, now time.Time) error {
		if s.AttemptedAt = now; err != nil {
			s.Error = words.Cut(err.Error(), maxError)
		} else {
			s.Stable, s.Beta, s.CheckedAt, s.Error = latest(all, false).Version, latest(all, true).Version, now, ""
		}
		return nil
	}))
}

func (u *Updater) editStatus(change func(s *Status, now time.Time) error) error {
	return ledger.Update(u.Ledger, statusKey, func(s *Status, _ bool) error {
		if feed := job.Digest(u.Feed); s.Feed != feed {
			*s = Status{Feed: feed}
		}
		return change(s, u.Ledger.Clock.Now())
	})
}

// Chores are a tick's part in updates: it settles one that was cut off, and makes
// the daily check if the Settings ask for it.
func Chores(version string) []tick.Chore {
	return []tick.Chore{
		{Name: "the last update", Urgent: unsettled, Do: func(l *ledger.Ledger, recipes string) error {
			return (&Updater{Ledger: l, Recipes: recipes, Version: version}).Settle(context.Background())
		}},
		{Name: "the check for updates", Do: func(l *ledger.Ledger, recipes string) error {
			if s := l.LastSettings(); s != nil && s.Update.CheckDaily {
				return New(l, recipes, s.Update, version).checkIfDue()
			}
			return nil
		}},
	}
}

// checkIfDue records the attempt first, so that ticks which race or die ask only once.
func (u *Updater) checkIfDue() error {
	due := false
	err := u.editStatus(func(s *Status, now time.Time) error {
		if due = now.Sub(s.AttemptedAt).Abs() >= checkInterval; !due { // either way, as clocks go back
			return state.Unchanged
		}
		s.AttemptedAt = now
		return nil
	})
	if err == nil && due {
		_, _ = u.Check(context.Background()) // the status holds its failure, which is not worth a mail from cron
	}
	return err
}
