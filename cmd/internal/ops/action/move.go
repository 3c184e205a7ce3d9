package action

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// Moved is what a push or a pull did.
type Moved struct {
	Host    string   `json:"host"`
	Prefix  string   `json:"prefix"`
	Records *int     `json:"records"` // null if the host was a member already, and nothing was copied
	Others  []string `json:"other_hosts"`
}

func unfinished(command string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w\n  hint: no host starts anything until `walle fleet %s` has been run here again", err, command)
}

// recoverOwn deals with lost runs while it is still known that their processes are here.
func recoverOwn(s *site.Site) error {
	if s.Fleet != nil {
		return nil
	}
	subjects, err := s.Subjects()
	for _, subject := range subjects {
		if r, _ := s.Record(subject.Name); keeper.NeedsRecovery(r) { // what cannot be read is copied as it is
			_, lostErr := keeper.RecoverIfLost(s.Ledger, subject)
			err = errors.Join(err, lostErr)
		}
	}
	return err
}

// idleHere refuses while a keeper of this host is at work, by its files or for a fleet.
func idleHere(s *site.Site) error {
	own := s.Own()
	names, err := running(s, own)
	if err == nil && len(names) > 0 {
		err = fmt.Errorf("%s still running, and nothing was changed\n  hint: wait, or use `walle cancel %s`", areRunning(names), names[0])
	} else if n := keeper.SeatsTaken(own, s.Set.Settings); err == nil && n > 0 {
		err = fmt.Errorf("this host has %s going, and nothing was changed\n  hint: wait, or see `walle fleet` and use `walle cancel`", words.Count(n, "run"))
	}
	return err
}

func areRunning(names []string) string {
	if len(names) == 1 {
		return names[0] + " is"
	}
	return words.Line(strings.Join(names, ", "), 200) + " are"
}

func jobNames(s *site.Site, l *ledger.Ledger) ([]string, error) {
	names, err := l.Names()
	for _, j := range s.Set.Jobs {
		names = append(names, j.Name)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// running returns the jobs whose lease a keeper has in l.
func running(s *site.Site, l *ledger.Ledger) ([]string, error) {
	names, err := jobNames(s, l)
	if err != nil {
		return nil, err
	}
	return l.Running(names)
}

// carryOver renames, in this host's files, the @reboot jobs: only in a fleet is each one host's.
func carryOver(s *site.Site, names func(plain string) (from, to string)) (err error) {
	for _, j := range s.Set.Jobs {
		if plain, _ := job.SplitInstance(j.Name); j.Schedule.AtBoot() && !j.EachHost && err == nil {
			err = s.Own().Rename(names(plain))
		}
	}
	return err
}
