package action

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
)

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
	case was.Stage == ledger.Vacant && s.Fleet != nil && s.HasTicked():
		return v, cmp.Or(s.Barred, ledger.ErrWiped)
	case was.Host != "" && was.Host != m.Host:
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
	if was.Stage == ledger.Claimed { // by a push that was cut off: this is what that found
		used, err := fleet.HasState()
		if err != nil {
			return err
		} else if was = (ledger.Move{}); !used {
			was.Stage = ledger.Vacant
		}
	}
	if was.Stage == "" || was.Stage == ledger.Vacant {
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
