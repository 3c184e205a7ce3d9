package view

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// skewPatience is how far two hosts' clocks may differ before that is shown.
const skewPatience = 5 * time.Second

// A Fleet is the hosts that share a site's state.
type Fleet struct {
	Host        string        `json:"host"` // this one
	Prefix      string        `json:"prefix"`
	Hosts       []Host        `json:"hosts"`
	Unpublished []Unpublished `json:"unpublished"`
}

// A Host is one member of a fleet, as of its last tick.
type Host struct {
	Name       string  `json:"name"`
	LastTickAt Time    `json:"last_tick_at"` // by this host's clock, as far as that is known
	Ticking    bool    `json:"ticking"`
	Walle      string  `json:"walle"`    // its version
	Revision   *string `json:"revision"` // the commit of its recipes; null if they are not in git
	RevisionAt Time    `json:"revision_at"`
	Behind     bool    `json:"behind"`  // another host has a later revision
	AheadS     *int64  `json:"ahead_s"` // how far at least its clock is ahead of this host's, or behind; null if it is not known to differ
}

// Unpublished is a result that this host keeps until etcd takes it.
type Unpublished struct {
	Run     string `json:"run"`
	Summary string `json:"summary"`
}

// NoFleet is the error for asking a host about a fleet that it is not in.
func NoFleet(s *site.Site) error {
	return cmp.Or(s.Barred, errors.New("this host is not in a fleet\n  hint: add `fleet: {endpoints: [URL]}` to the Settings, and run `walle fleet push`"))
}

// FleetOf returns nil outside a fleet.
func FleetOf(s *site.Site) *Fleet {
	if s.Fleet == nil {
		return nil
	}
	v := &Fleet{Host: s.Here, Prefix: s.Fleet.Prefix, Hosts: []Host{}, Unpublished: UnpublishedOf(s)}
	hosts, _ := s.Hosts() // Reach says why not
	var latest job.Revision
	for _, h := range hosts {
		if h.Revision.Compare(latest) > 0 {
			latest = h.Revision
		}
	}
	for _, h := range hosts {
		host := Host{
			Name: h.Name, LastTickAt: Time{h.At.Add(-h.Ahead)}, Ticking: h.Ticking, Walle: h.Walle,
			Revision: Maybe(h.Revision.Commit), RevisionAt: Time{h.Revision.At}, Behind: h.Revision.Compare(latest) < 0,
		}
		if h.Ahead.Abs() > skewPatience {
			host.AheadS = new(int64(h.Ahead.Seconds()))
		}
		v.Hosts = append(v.Hosts, host)
	}
	return v
}

// UnpublishedOf needs no etcd.
func UnpublishedOf(s *site.Site) []Unpublished {
	kept, _ := s.Unpublished() // a tick reports what cannot be read
	all := []Unpublished{}
	for _, k := range kept {
		all = append(all, Unpublished{k.Live.ID(), words.Line(k.Outcome.Summary(), 200)})
	}
	return all
}

// Skew says how a host's clock differs from this one's, if it is known to.
func (h Host) Skew() string {
	switch ahead := time.Duration(Or(h.AheadS)) * time.Second; {
	case ahead > 0:
		return words.About(ahead) + " ahead"
	case ahead < 0:
		return words.About(-ahead) + " behind"
	}
	return ""
}

// LastTick returns when any host last ticked, and whether all have stopped.
func LastTick(s *site.Site) (at time.Time, stopped bool) {
	now := s.Clock.Now()
	if s.Fleet == nil {
		at = s.LastTick().At
		return at, !at.IsZero() && now.Sub(at) > ledger.TickPatience
	}
	hosts, _ := s.Hosts() // Reach says why not
	stopped = len(hosts) > 0
	for _, h := range hosts {
		seen := h.At.Add(-h.Ahead)
		if seen.After(now) && h.Name != s.Here {
			seen = now
		}
		if stopped = stopped && !h.Ticking; seen.After(at) {
			at = seen
		}
	}
	return at, stopped
}

// A FleetDetail adds to a Fleet what takes more asking.
type FleetDetail struct {
	At Time `json:"at"`
	*Fleet
	Running []Going  `json:"running"`
	Members []Member `json:"members"`
}

// Going is a live run, and where it is.
type Going struct {
	Run  string `json:"run"`
	Host string `json:"host"`
}

// A Member is how one of etcd's endpoints stands. With an error, nothing else is known.
type Member struct {
	Endpoint   string   `json:"endpoint"`
	Error      *string  `json:"error"`
	Version    *string  `json:"version"`
	Bytes      *int64   `json:"bytes"` // of its database
	QuotaBytes *int64   `json:"quota_bytes"`
	Compacted  *bool    `json:"compacted"` // it has ever dropped old revisions
	Alarms     []string `json:"alarms"`
}

// FleetDetailOf asks each of etcd's members, and reads every job.
func FleetDetailOf(s *site.Site) (FleetDetail, error) {
	if s.Fleet == nil {
		return FleetDetail{}, NoFleet(s)
	}
	v := FleetDetail{At: Time{s.Clock.Now()}, Fleet: FleetOf(s), Running: []Going{}, Members: MembersOf(s)}
	s, err := s.Preloaded()
	records, _ := ledger.ReadAll[job.Record](s.Ledger, ledger.JobsFolder) // status shows those that cannot be read
	for _, r := range records {
		if r.Live != nil {
			v.Running = append(v.Running, Going{r.Live.ID(), r.Live.Host})
		}
	}
	return v, err
}

// MembersOf asks each of etcd's endpoints how it stands.
func MembersOf(s *site.Site) []Member {
	all := []Member{}
	for _, m := range s.Store.EtcdMembers() {
		if m.Err != nil {
			all = append(all, Member{Endpoint: m.Endpoint, Error: Maybe(m.Err.Error()), Alarms: []string{}})
		} else {
			all = append(all, Member{m.Endpoint, nil, &m.Version, &m.Bytes, Maybe(m.Quota), &m.Compacted, List(m.Alarms)})
		}
	}
	return all
}

// Size gives a member's database beside its quota.
func (m Member) Size() string {
	size := fmt.Sprintf("%.1f MiB", float64(Or(m.Bytes))/(1<<20))
	if m.QuotaBytes == nil {
		return size
	}
	return fmt.Sprintf("%s of %.0f MiB", size, float64(*m.QuotaBytes)/(1<<20))
}
