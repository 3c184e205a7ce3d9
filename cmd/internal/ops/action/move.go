package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

// Moved is what a push or a pull did.
type Moved struct {
	Host    string   `json:"host"`
	Prefix  string   `json:"prefix"`
	Records *int     `json:"records"` // null if the host was a member already, and nothing was copied
	Others  []string `json:"other_hosts"`
}

// Push copies this host's state into etcd, and joins. The store stays closed until
// all is there, so a push that was cut off has started nothing, and may be repeated.
func Push(s *site.Site) (Moved, error) {
	m, err := membership(s)
	if err != nil {
		return Moved{}, err
	}
	lease, err := holdMove(s)
	if err != nil {
		return Moved{}, err
	}
	defer lease.Release()
	v, fleet := Moved{Host: m.Host, Prefix: m.Prefix, Others: []string{}}, s.In(m)
	was, err := fleet.Move()
	switch {
	case err != nil:
		return v, err
	case was.Stage == ledger.Pulled && was.Host == m.Host && s.Fleet != nil:
		return v, errors.New("this host has not finished pulling the fleet's state\n  hint: run `walle fleet pull` again first")
	case was.Stage != "" && was.Host != m.Host:
		return v, was.Err()
	case was.Stage == "" && s.Fleet != nil:
		return v, cmp.Or(s.Fleet.Problem, s.Barred)
	}
	filling := ledger.Move{Stage: ledger.Filling, Host: m.Host}
	if err := closeForPush(s, fleet, was, filling); err != nil {
		return v, err
	}
	if err := carryOver(s, func(plain string) (from, to string) { return plain, job.Instance(plain, m.Host) }); err != nil {
		return v, unfinished("push", err)
	}
	records, err := fleet.Push()
	if v.Records = &records; err == nil {
		err = fleet.SetMove(filling, ledger.Move{})
	}
	return v, unfinished("push", err)
}

func unfinished(command string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w\n  hint: no host starts anything until `walle fleet %s` has been run here again", err, command)
}

// closeForPush leaves etcd closed, and this host a member whose files no keeper writes
// any more. If it cannot, it leaves both as they were.
func closeForPush(s *site.Site, fleet *ledger.Ledger, was, filling ledger.Move) error {
	if err := cmp.Or(idleHere(s), recoverOwn(s)); err != nil {
		return err
	}
	now := was
	set := func(next ledger.Move) (err error) {
		if err = fleet.SetMove(now, next); err == nil {
			now = next
		}
		return err
	}
	var steps []func() error
	if was.Stage == "" || was.Stage == ledger.Claimed {
		was = ledger.Move{}
		empty := func() error { return emptyPrefix(fleet) } // first too, so as not to close a fleet that is at work
		steps = append(steps, empty, func() error { return set(ledger.Move{Stage: ledger.Claimed, Host: filling.Host}) }, empty)
	}
	join := func() error { _, err := s.Join(*fleet.Fleet); return err }
	for _, step := range append(steps, func() error { return set(filling) }, join, func() error { return idleHere(s) }) {
		if err := step(); err != nil {
			return errors.Join(err, undoPush(s, func() error { return set(was) }, now != was))
		}
	}
	return nil
}

// undoPush leaves before it opens the store, or the host could tick an empty one.
func undoPush(s *site.Site, reopen func() error, closed bool) (err error) {
	if s.Fleet == nil {
		_, err = s.Leave()
	}
	if err == nil && closed {
		err = reopen()
	}
	return err
}

func emptyPrefix(fleet *ledger.Ledger) error {
	used, err := fleet.HasState()
	if err == nil && used {
		err = fmt.Errorf("etcd already has a fleet's state under the prefix %q, and nothing was changed\n"+
			"  hint: to keep this host's history, set another `prefix` and push again; to give it up for that fleet's, run `walle fleet join`", fleet.Fleet.Prefix)
	}
	return err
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
	names, err := jobNames(s, own)
	if names, err = held(own, names, err); err == nil && len(names) > 0 {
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

// held returns those of the jobs whose lease a keeper has, unless there has been an error.
func held(l *ledger.Ledger, names []string, err error) ([]string, error) {
	var busy []string
	for i := 0; i < len(names) && err == nil; i++ {
		var taken bool
		if taken, err = l.Store.Held(ledger.JobLease(names[i])); taken {
			busy = append(busy, names[i])
		}
	}
	return busy, err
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
	names, err := jobNames(s, s.Ledger)
	if names, err = held(s.Ledger, names, err); err == nil && len(names) > 0 {
		waiting(areRunning(names) + " still running")
	}
	for ; err == nil && len(names) > 0; names, err = held(s.Ledger, names, nil) {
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
