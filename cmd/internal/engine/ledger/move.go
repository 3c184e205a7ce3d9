package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/state"
)

// Whoever moves the state first closes the store, and then looks for keepers. A keeper
// first takes its lease, and then asks if the store is closed. So one sees the other.

const moveKey = "move"

// A Move closes a fleet's store until its state has come in, and for good once that has gone out.
type Move struct {
	Stage Stage  `json:"stage"`
	Host  string `json:"host"`
}

// A Stage is how far a Move has come.
type Stage string

// The stages. The empty one is that of a store which is open.
const (
	Vacant  Stage = "vacant"  // there is no record: nobody has pushed, or etcd has lost its data
	Claimed Stage = "claimed" // a push has yet to make sure that the prefix is empty
	Filling Stage = "filling" // what the prefix holds is that push's to replace
	Pulled  Stage = "pulled"
)

// Err says why nothing starts, or is nil if the store is open.
func (m Move) Err() error {
	switch m.Stage {
	case "":
		return nil
	case Vacant:
		return errors.New("etcd has no fleet under the Settings' prefix yet, so nothing starts\n" +
			"  hint: run `walle fleet push` on the host that has run these jobs so far, or if none has, on any one")
	case Pulled:
		return fmt.Errorf("%s has pulled the fleet's state out of etcd, so nothing starts here\n"+
			"  hint: stop this host's tick, or open the fleet again with `walle fleet push` on %[1]s", m.Host)
	}
	return fmt.Errorf("%s has not finished pushing its state to etcd, so nothing starts\n"+
		"  hint: if that was cut off, run `walle fleet push` there again", m.Host)
}

// Move reads whether the fleet's store is closed.
func (l *Ledger) Move() (Move, error) {
	if l.Fleet.Problem != nil {
		return Move{}, l.Fleet.Problem
	}
	m, err := state.Get[Move](l.Store, moveKey)
	if errors.Is(err, fs.ErrNotExist) {
		return Move{Stage: Vacant}, nil
	}
	return m, err
}

// SetMove puts next in place of was, unless another host got in first.
func (l *Ledger) SetMove(was, next Move) error {
	if next.Stage == Vacant { // only the host that has closed the store undoes that
		return l.Store.Delete(moveKey)
	}
	return state.Update(l.Store, moveKey, func(m *Move, exists bool) error {
		if !exists {
			m.Stage = Vacant
		}
		if *m != was {
			return cmp.Or(m.Err(), errors.New("another push or pull has just finished\n  hint: see `walle fleet`"))
		}
		*m = next
		return nil
	})
}

// ErrWiped explains a store that is Vacant to a host that has ticked in it.
var ErrWiped = errors.New("etcd no longer has the fleet's state, so nothing starts\n" +
	"  hint: check `endpoints`, or restore a snapshot; to start every job afresh, run `walle fleet join`")

// HasTicked reports whether this host has ticked in a fleet, so that what its files say of jobs is out of date.
func (l *Ledger) HasTicked() bool { return disk.Exists(l.path(sightingsKey + ".json")) }

// InForce returns why no work may start by this ledger, if there is a reason.
func (l *Ledger) InForce() error {
	if l.Fleet != nil {
		m, err := l.Move()
		if m.Stage == Vacant && l.HasTicked() {
			return ErrWiped
		}
		return cmp.Or(err, m.Err())
	}
	if disk.Exists(l.path(membershipKey + ".json")) {
		return errors.New("this host has joined a fleet since this process began, so the next tick takes over")
	}
	return nil
}

// Own returns the ledger in this host's files, under the name that the host has outside a fleet.
func (l *Ledger) Own() *Ledger {
	machine, _ := os.Hostname() // Open has made do without it too
	return &Ledger{Store: state.Open(l.Store.Dir()), Clock: l.Clock, HealOff: l.HealOff, Host: machine, Here: hostName(cmp.Or(machine, l.Here))}
}

// HasState reports whether any job or host has a record.
func (l *Ledger) HasState() (bool, error) {
	jobs, err := l.Names()
	hosts, hostsErr := l.names(hostsFolder)
	return len(jobs)+len(hosts) > 0, cmp.Or(err, hostsErr)
}

// Push replaces all that a closed store holds with what this host's files do.
func (l *Ledger) Push() (records int, err error) {
	if err := l.Own().dropFleetRecords(); err != nil {
		return 0, err
	}
	return l.Store.Push(moveKey)
}

// Pull replaces what this host's files hold with what a closed store does.
func (l *Ledger) Pull() (records int, err error) {
	if records, err = l.Store.Pull(); err != nil {
		return 0, err
	}
	hosts, _ := l.Own().names(hostsFolder) // they are only counted
	return records - len(hosts) - 1, l.Own().dropFleetRecords()
}

// dropFleetRecords deletes from this host's files what means nothing outside one fleet.
func (l *Ledger) dropFleetRecords() error {
	return errors.Join(l.Store.Delete(moveKey), l.Store.Delete(sightingsKey), l.Store.RemoveFolder(hostsFolder))
}

// Shelve moves what this host's files say of jobs, with their logs and workspaces, to
// a folder beside them, since the fleet's runs have the same numbers. It returns that
// folder, or "" if there was nothing to move. The job records go last, so that until
// all has gone the host does not join by itself.
func (l *Ledger) Shelve() (shelf string, err error) {
	names := slices.DeleteFunc(sharedRecords(), func(name string) bool { return name == JobsFolder })
	for _, name := range append(names, systemKey+".json", "workspaces", spawnFolder, keptFolder, JobsFolder) {
		if _, err := os.Lstat(l.path(name)); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		shelf = cmp.Or(shelf, l.path("before-fleet", l.Clock.Now().UTC().Format("20060102T150405.000Z")))
		if err := cmp.Or(os.MkdirAll(shelf, 0o700), os.Rename(l.path(name), filepath.Join(shelf, name))); err != nil {
			return shelf, err
		}
	}
	return shelf, nil
}

// WasMember reports whether the logs in this host's files are those of a fleet's runs,
// although its membership cannot be read or is gone.
func (l *Ledger) WasMember() bool { return l.Fleet != nil || l.HasTicked() }

// Rejoin is Join, over a membership that may be damaged.
func (l *Ledger) Rejoin(m Membership) (*Ledger, error) {
	if _, err := state.SetAside(l.Own().Store, membershipKey, &m); err != nil {
		return l, err
	}
	if err := l.Store.Delete(sightingsKey); err != nil { // the store may be another by now
		return l, err
	}
	return l.Join(m)
}

// Departed reports whether a job that has no recipe here was the own of a host that
// is no longer in the fleet. Nobody needs telling that such a job is gone.
func (l *Ledger) Departed(r *job.Record) bool {
	_, host := job.SplitInstance(r.Name)
	if r.Defined.OneOff {
		host = r.Defined.Host
	}
	return host != "" && host != l.Here && !l.lists(host)
}

func (l *Ledger) lists(host string) bool {
	hosts, err := l.Hosts()
	return err != nil || slices.ContainsFunc(hosts, func(h Host) bool { return h.Name == host })
}
