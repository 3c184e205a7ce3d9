package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/tick"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/state"
)

// Joined is a host's new place in a fleet.
type Joined struct {
	Host     string  `json:"host"`
	Prefix   string  `json:"prefix"`
	WasNamed *string `json:"was_named"`
	SetAside *string `json:"set_aside"` // the folder that now has its own old state
}

// Join makes this host one more member of the fleet that the Settings name.
func Join(s *site.Site) (Joined, error) {
	m, err := membership(s)
	if err != nil {
		return Joined{}, err
	}
	lease, err := holdMove(s)
	if err != nil {
		return Joined{}, err
	}
	defer lease.Release()
	v, known := Joined{Host: m.Host, Prefix: m.Prefix}, s.Fleet != nil && s.Fleet.Prefix != ""
	if known && s.Here != m.Host {
		v.WasNamed = &s.Here
	}
	stranger := !s.WasMember() || known && s.Fleet.Prefix != m.Prefix
	fleet := s.In(m)
	if err := reopen(fleet, stranger); err != nil {
		return v, err
	}
	if err := mayJoin(s, fleet, stranger, v.WasNamed != nil); err != nil {
		return v, err
	}
	if stranger {
		shelf, err := s.Own().Shelve()
		if v.SetAside = view.Maybe(shelf); err != nil {
			return v, err
		}
	}
	_, err = s.Rejoin(m)
	return v, err
}

// reopen starts every job afresh for a member whose etcd has lost its data. No other host may
// found a fleet by joining, since the one with the jobs' state may have yet to push it.
func reopen(fleet *ledger.Ledger, stranger bool) error {
	was, err := fleet.Move()
	switch {
	case was.Stage != ledger.Vacant:
		return err
	case stranger || !fleet.HasTicked():
		return noState(fleet)
	}
	return fleet.SetMove(was, ledger.Move{})
}

func noState(fleet *ledger.Ledger) error {
	return fmt.Errorf("etcd has no state under the prefix %q, so every job would start afresh\n"+
		"  hint: check the prefix; on the fleet's first host, run `walle fleet push`", fleet.Fleet.Prefix)
}

func mayJoin(s *site.Site, fleet *ledger.Ledger, stranger, renamed bool) error {
	if err := fleet.InForce(); err != nil {
		return err
	}
	if used, err := fleet.HasState(); err != nil || stranger && !used {
		return cmp.Or(err, noState(fleet))
	}
	if !stranger && !renamed {
		return nil
	}
	hosts, err := fleet.Hosts()
	if slices.ContainsFunc(hosts, func(h ledger.Host) bool { return h.Name == fleet.Here && h.Ticking }) {
		return fmt.Errorf("the fleet already has a host named %s\n  hint: set WALLE_HOST to another name; if that was this host, run `walle fleet forget %[1]s` on another", fleet.Here)
	}
	return cmp.Or(err, idleHere(s))
}

// membership keeps the name that a member has, unless WALLE_HOST gives another.
func membership(s *site.Site) (ledger.Membership, error) {
	if s.Set.Settings.Fleet == nil {
		return ledger.Membership{}, site.Usagef("the Settings name no fleet\n  hint: add `fleet: {endpoints: [URL]}` to the Settings in %s", s.Set.Dir)
	}
	m := s.Own().Membership(s.Set.Settings)
	if s.Fleet != nil && os.Getenv("WALLE_HOST") == "" {
		m.Host = s.Here
	}
	return m, nil
}

// holdMove keeps apart this host's pushes, pulls and joins.
func holdMove(s *site.Site) (*state.Lease, error) {
	lease, err := s.Own().Store.Hold("fleet")
	if errors.Is(err, state.ErrHeld) {
		err = errors.New("another `walle fleet` command is moving this host's state\n  hint: wait for it to finish")
	}
	return lease, err
}

// checkCurrent refuses to accept a recipe that the fleet has a later one of. The hosts
// share one acceptance, so that would stop the job on all of them.
func checkCurrent(s *site.Site, p view.Proposal) error {
	if s.Fleet == nil {
		return nil
	}
	here, _ := tick.RevisionOf(context.Background(), s.Set.Dir, s.LastTick().Revision) // it may have been updated since its last tick
	for _, subject := range append(s.Instances(p.Name), ledger.About(p.Job)) {
		r, _, err := s.Peek(subject)
		if err != nil {
			return err
		}
		// A later edit stands aside too, if the job is for other hosts.
		if r.Aside == job.Behind && cmp.Or(here.Compare(r.Defined.Revision), inspect.EditedAt(p.Job).Compare(r.Defined.EditedAt)) <= 0 {
			return fmt.Errorf("%s was not accepted: %s has a later recipe for it than this host\n  hint: update the recipes here, or accept it on %[2]s", p.Name, r.Defined.Host)
		}
	}
	return nil
}

// Forgotten is a host that has been taken off a fleet's list.
type Forgotten struct {
	Host    string   `json:"host"`
	Jobs    []string `json:"jobs"`    // its own, which no longer run
	Ticking bool     `json:"ticking"` // so it will be back
}

// Forget takes a host off the list. Its own jobs end with no alert, and keep their history.
func Forget(s *site.Site, name string) (Forgotten, error) {
	v := Forgotten{Host: name, Jobs: []string{}}
	hosts, err := s.Hosts()
	i := slices.IndexFunc(hosts, func(h ledger.Host) bool { return h.Name == name })
	switch {
	case err != nil || s.Fleet == nil:
		return v, cmp.Or(err, view.NoFleet(s))
	case name == s.Here:
		return v, site.Usagef("%s is this host\n  hint: stop its tick, and forget it from another host", name)
	case i < 0:
		return v, site.Missingf("the fleet has no host named %q\n  hint: `walle fleet` lists them", name)
	}
	v.Ticking = hosts[i].Ticking
	if err := s.ForgetHost(name); err != nil {
		return v, err
	}
	names, err := s.Names() // the next tick does whatever fails from here on
	for _, instance := range names {
		if _, host := job.SplitInstance(instance); host == name {
			v.Jobs, err = append(v.Jobs, instance), errors.Join(err, step(s, ledger.Subject{Name: instance}, nil))
		}
	}
	return v, err
}
