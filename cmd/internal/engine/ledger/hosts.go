package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/state"
)

const (
	hostsFolder  = "hosts"
	sightingsKey = "fleet-seen"

	// TickPatience is how long ticks may be absent before they count as stopped.
	TickPatience = 5 * time.Minute
)

// A Host is one member of a fleet, as of its last tick.
type Host struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	Tick
	Zone string `json:"zone,omitempty"` // its own time zone's offsets, unless the Settings name one

	// These are as this host sees it.
	Ticking bool          `json:"-"`
	Silent  bool          `json:"-"` // it was seen to tick, and has stopped
	Ahead   time.Duration `json:"-"` // how far its clock is known to be ahead, or if negative, behind
}

// sightings are when this host, by its own clock, last saw each of the others tick.
// So a wrong clock makes no host look dead.
type sightings struct {
	At    time.Time           `json:"at"` // of this host's last check-in
	Hosts map[string]sighting `json:"hosts"`
}

type sighting struct {
	TickAt  time.Time     `json:"tick_at"` // by that host's clock
	SeenAt  time.Time     `json:"seen_at"`
	Ahead   time.Duration `json:"ahead,omitempty"`
	Excused bool          `json:"excused,omitempty"`
}

// next returns what is known of a host once its record has been read at now.
func (s sightings) next(h Host, now time.Time) sighting {
	was, known := s.Hosts[h.Name]
	switch away := now.Sub(s.At).Abs() > TickPatience; {
	case !known, away && !was.TickAt.Equal(h.At):
		return sighting{TickAt: h.At, SeenAt: now}
	case !was.TickAt.Equal(h.At): // it ticked between this host's last check-in and now
		return sighting{TickAt: h.At, SeenAt: now, Ahead: max(h.At.Sub(now), 0) + min(h.At.Sub(s.At), 0)}
	case away && !was.Excused && s.At.Sub(was.SeenAt) < TickPatience: // what kept this host away may have kept that one
		was.SeenAt, was.Excused = now, true
	}
	return was
}

// A roster is the hosts as they were last read.
type roster struct {
	mu     sync.Mutex
	hosts  []Host
	readAt time.Time
}

// Hosts returns the members of the fleet by name, as of a few seconds ago at most.
// There are none outside a fleet. With an error, they are the last that were known.
func (l *Ledger) Hosts() ([]Host, error) {
	if l.Fleet == nil {
		return nil, nil
	}
	l.roster.mu.Lock()
	defer l.roster.mu.Unlock()
	if time.Since(l.roster.readAt) < 5*time.Second {
		return l.roster.hosts, nil
	}
	hosts, err := ReadAll[Host](l, hostsFolder)
	if err != nil && asCorrupt(err) == nil { // a host writes its record anew at each tick
		return l.roster.hosts, err
	}
	seen, _ := state.Get[sightings](l.Store, sightingsKey) // without them, the hosts' own word has to do
	now := l.Clock.Now()
	for i := range hosts {
		h := &hosts[i]
		if h.Ticking = now.Sub(h.At) < TickPatience; h.Name != l.Here && now.Sub(seen.At).Abs() < TickPatience {
			s := seen.next(*h, now)
			h.Ticking, h.Ahead = now.Sub(s.SeenAt) < TickPatience, s.Ahead
			h.Silent = !h.Ticking
		}
	}
	l.roster.hosts, l.roster.readAt = hosts, time.Now()
	return hosts, nil
}

// CheckIn tells the fleet that this host ticks. An error means that it must start
// nothing. The warning, if any, is of trouble that does not stop it.
func (l *Ledger) CheckIn(t Tick, zone string) (warning string, err error) {
	if err := l.InForce(); err != nil {
		return "", err
	}
	hosts, err := ReadAll[Host](l, hostsFolder)
	if err != nil && asCorrupt(err) == nil {
		return "", err
	}
	t.At = l.Clock.Now()
	seen, _ := state.Get[sightings](l.Store, sightingsKey) // they build up again
	next := sightings{At: t.At, Hosts: map[string]sighting{}}
	for _, h := range hosts {
		next.Hosts[h.Name] = seen.next(h, t.At)
		switch {
		case h.Name == l.Here && h.ID != l.Fleet.ID && t.At.Sub(h.At) < TickPatience:
			warning = "another host of the fleet is also named " + l.Here + "; set WALLE_HOST on one of them, and run `walle fleet join` there"
		case h.Name != l.Here && zone != "" && h.Zone != "" && h.Zone != zone: // even a silent one may have run the slot
			return "", fmt.Errorf("this host's time zone is not that of %s, so the two would run a slot twice, and nothing starts here\n  hint: set `timezone` in the Settings", h.Name)
		}
	}
	err = Update(l, hostsFolder+"/"+l.Here, func(h *Host, _ bool) error {
		*h = Host{Name: l.Here, ID: l.Fleet.ID, Tick: t, Zone: zone}
		return nil
	})
	if _, listed := next.Hosts[l.Here]; err == nil && !listed { // a push may have found the prefix empty meanwhile
		err = l.InForce()
	}
	if err != nil {
		return "", err
	}
	next.Hosts[l.Here] = sighting{TickAt: t.At, SeenAt: t.At}
	l.roster.forget()
	return warning, Put(l, sightingsKey, next)
}

func (r *roster) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.readAt = time.Time{}
}

// ForgetHost takes a host off the fleet's list. It is back if it ticks again.
func (l *Ledger) ForgetHost(name string) error {
	defer l.roster.forget()
	return l.Store.Delete(hostsFolder + "/" + name)
}

// HostNames returns this host and the others of its fleet, sorted.
func (l *Ledger) HostNames() []string {
	hosts, _ := l.Hosts() // whoever needs the fleet will hear that it is out of reach
	names := []string{l.Here}
	for _, h := range hosts {
		names = append(names, h.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// AnyOther reports whether some other host that is ticking passes a test.
func (l *Ledger) AnyOther(test func(Host) bool) bool {
	hosts, _ := l.Hosts() // whoever needs the fleet will hear that it is out of reach
	return slices.ContainsFunc(hosts, func(h Host) bool { return h.Name != l.Here && h.Ticking && test(h) })
}

// Standing changes whenever this host might judge a job otherwise for what it knows of the hosts.
func (l *Ledger) Standing() string {
	hosts, _ := l.Hosts() // a tick that cannot read them has stood down
	text := l.Here
	for _, h := range hosts {
		if text += fmt.Sprint(" ", h.Name, " ", h.Ticking); h.Name == l.Here {
			text += h.Revision.Commit
		}
	}
	return text
}

// author says how a host stands. One that may just have joined, or that cannot be asked about, is ticking.
func (l *Ledger) author(name string) job.Author {
	if name == "" { // as of a new record
		return job.Forgotten
	}
	hosts, _ := l.Hosts()
	if i := slices.IndexFunc(hosts, func(h Host) bool { return h.Name == name }); i >= 0 && !hosts[i].Ticking {
		return job.Silent
	} else if i >= 0 {
		return job.Ticking
	}
	if _, err := state.Get[Host](l.Store, hostsFolder+"/"+name); errors.Is(err, fs.ErrNotExist) {
		return job.Forgotten
	}
	return job.Ticking
}
