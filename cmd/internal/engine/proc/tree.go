package proc

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// A tree finds the processes that belong to a command. It remembers what it has
// found, because ending a parent cuts the only link to an unmarked child.
type tree struct {
	markers []string // a member's WALLE_MARKER may start with one of these
	since   uint64   // no marked member started earlier
	leader  Identity // the first process, which began a session; may be zero
	reaper  *reaper  // if set, every child of this process is a member
	spared  *tree    // what earlier commands left; never members

	known    map[int]uint64 // start times of the members last found, by pid
	sessions map[int]bool   // sessions whose processes are members
	shared   map[int]bool   // sessions that hold an outsider, and so must not be signalled by group
}

// follow is for a leader that has only just started. Its session is ours even
// with no marked process left in it, which cannot be said of a saved leader's.
func (t *tree) follow(leader Identity) {
	t.leader, t.since = leader, leader.Start
	t.sessions = map[int]bool{leader.PID: true}
}

// find returns the living members, oldest first.
func (t *tree) find() []process { return t.among(processes()) }

func (t *tree) among(table map[int]process) []process {
	t.forgetReusedSessions(table)
	self, outside := os.Getpid(), t.outsiders(table)
	members := map[int]process{}
	sessions := map[int]bool{}
	add := func(p process) {
		members[p.pid] = p
		if p.session == p.pid || t.sessions[p.session] {
			sessions[p.session] = true
		}
	}
	t.shared = map[int]bool{}
	for _, p := range table {
		switch {
		case outside[p.pid]:
			t.shared[p.session] = true
		case t.marks(p):
			add(p)
			if t.inLeadersSession(p, table) {
				sessions[p.session] = true
			}
		case t.knows(p), t.sessions[p.session], t.reaper != nil && p.parent == self:
			add(p)
		}
	}
	for size := 0; size != len(members); {
		size = len(members)
		for _, p := range table {
			parent, ok := members[p.parent]
			if !outside[p.pid] && (ok && parent.start <= p.start || sessions[p.session]) {
				add(p)
			}
		}
	}
	t.sessions = sessions
	return t.remember(members)
}

func (t *tree) remember(members map[int]process) (living []process) {
	t.known = make(map[int]uint64, len(members))
	for _, p := range members {
		t.known[p.pid] = p.start
		if !p.zombie {
			living = append(living, p)
		}
	}
	slices.SortFunc(living, func(a, b process) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.pid, b.pid))
	})
	return living
}

func (t *tree) knows(p process) bool {
	start, ok := t.known[p.pid]
	return ok && start == p.start || p.identity() == t.leader
}

func (t *tree) marks(p process) bool {
	if len(t.markers) == 0 || p.zombie || p.start < t.since {
		return false
	}
	value, _ := getenv(environOf(p.pid), markerName)
	return slices.ContainsFunc(t.markers, func(m string) bool { return strings.HasPrefix(value, m) })
}

func (t *tree) inLeadersSession(p process, table map[int]process) bool {
	if p.session != t.leader.PID || t.leader.Boot != boot() {
		return false
	}
	holder, taken := table[p.session]
	return !taken || holder.identity() == t.leader
}

// forgetReusedSessions drops a session whose number is now a stranger's pid.
func (t *tree) forgetReusedSessions(table map[int]process) {
	for session := range t.sessions {
		if p, ok := table[session]; ok && !t.knows(p) {
			delete(t.sessions, session)
		}
	}
}

// outsiders are never members: this process, its ancestors and the spared.
func (t *tree) outsiders(table map[int]process) map[int]bool {
	outside := map[int]bool{0: true, 1: true}
	for pid := os.Getpid(); !outside[pid]; pid = table[pid].parent {
		outside[pid] = true
	}
	if t.spared != nil {
		t.spared.among(table)
		for pid := range t.spared.known {
			outside[pid] = true
		}
	}
	return outside
}
