package view

import (
	"errors"

	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/setup/update"
)

// A Currency says how this walle stands to its feed.
type Currency string

// The currencies.
const (
	NoFeed          Currency = "no_feed"
	Unchecked       Currency = "unchecked"
	CheckFailed     Currency = "check_failed"
	NoRelease       Currency = "no_release"
	Unversioned     Currency = "unversioned" // this build has no version to compare
	UpdateAvailable Currency = "available"
	UpToDate        Currency = "up_to_date"
)

// Update is what is on record about releases of walle.
type Update struct {
	Version     string      `json:"version"`
	Channel     string      `json:"channel"`
	Status      Currency    `json:"status"`
	Latest      *string     `json:"latest"`    // as of CheckedAt
	Available   bool        `json:"available"` // Latest is newer, though a check may have failed since
	CheckedAt   Time        `json:"checked_at"`
	AttemptedAt Time        `json:"attempted_at"`
	Error       *string     `json:"error"`
	Installing  bool        `json:"installing"`
	Last        *LastUpdate `json:"last_update"`
}

// LastUpdate is how the last attempt to replace the binary went.
type LastUpdate struct {
	Outcome update.Outcome `json:"outcome"`
	From    string         `json:"from"`
	To      string         `json:"to"`
	At      Time           `json:"at"`
	Error   *string        `json:"error"`
}

// UpdaterOf returns the updater of a site, for a walle of that version.
func UpdaterOf(s *site.Site, version string) *update.Updater {
	return update.New(s.Ledger, s.Set.Dir, s.Set.Settings.Update, version)
}

// UpdateOf reads the last check and the last update, and contacts nothing.
func UpdateOf(u *update.Updater) (Update, error) {
	v := Update{Version: u.Version, Channel: "stable", Installing: u.Busy()}
	status, statusErr := u.Status()
	latest := status.Stable
	if u.Beta {
		v.Channel, latest = "beta", status.Beta
	}
	v.Latest, v.Available, v.Error = Maybe(latest), u.Newer(latest), Maybe(status.Error)
	v.CheckedAt, v.AttemptedAt = Time{status.CheckedAt}, Time{status.AttemptedAt}
	switch {
	case u.Feed == "":
		v.Status = NoFeed
	case v.Error != nil:
		v.Status = CheckFailed
	case v.CheckedAt.IsZero():
		v.Status = Unchecked
	case latest == "":
		v.Status = NoRelease
	case !update.Valid(u.Version):
		v.Status = Unversioned
	case v.Available:
		v.Status = UpdateAvailable
	default:
		v.Status = UpToDate
	}
	j, err := u.Journal()
	if j.Outcome != "" {
		v.Last = &LastUpdate{j.Outcome, j.From, j.To, Time{j.At}, Maybe(j.Error)}
	}
	return v, errors.Join(statusErr, err)
}

// Summary says the status in a line. It quotes no error.
func (v Update) Summary() string {
	switch latest := Or(v.Latest); v.Status {
	case NoFeed:
		return "no feed of releases is set"
	case Unchecked:
		return "the feed has not been checked"
	case CheckFailed:
		if v.Available {
			return "the last check failed; before that, " + latest + " was available"
		}
		return "the last check failed"
	case NoRelease:
		return "the feed has no " + v.Channel + " release"
	case Unversioned:
		return "the latest release is " + latest + ", and this build has no version to compare it with"
	case UpdateAvailable:
		return "walle " + latest + " is available; this is " + v.Version
	}
	return "walle " + v.Version + " is up to date"
}
