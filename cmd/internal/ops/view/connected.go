package view

import (
	"slices"

	"github.com/walle/walle/cmd/internal/engine/notify"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
)

// Connected says whether all that walle depends on is alive, going by what was
// last recorded. Nothing is contacted for it.
type Connected struct {
	Ticks     Ticks     `json:"ticks"`
	Channels  []Channel `json:"channels"`
	Alerts    Alerts    `json:"alerts"`
	Providers []Route   `json:"providers"` // those in use, and those that have failed
	Fleet     *Fleet    `json:"fleet"`
	Barred    *string   `json:"barred"` // why nothing starts on this host
}

// Ticks says whether cron is calling walle.
type Ticks struct {
	Status   string `json:"status"` // alive, stopped or never
	LastAt   Time   `json:"last_at"`
	CronLine string `json:"cron_line"`
}

// A Channel is one way to reach a person.
type Channel struct {
	Name    string  `json:"name"`
	Status  string  `json:"status"` // ok, failing or unusable
	Problem *string `json:"problem"`
}

func connected(s *site.Site) Connected {
	tick, stopped := LastTick(s)
	v := Connected{Ticks: Ticks{"alive", Time{tick}, CronLine(s)}, Channels: channels(s), Alerts: AlertsOf(s), Fleet: FleetOf(s), Barred: barred(s)}
	if stopped {
		v.Ticks.Status = "stopped"
	} else if tick.IsZero() {
		v.Ticks.Status = "never"
	}
	inUse := RoutesInUse(s)
	providers, _ := ProvidersOf(s) // doctor reports what cannot be read
	v.Providers = slices.DeleteFunc(providers.Routes, func(r Route) bool {
		return r.Class == nil && !slices.ContainsFunc(inUse, func(used spec.Route) bool { return used.Provider.Name == r.Provider })
	})
	return v
}

func channels(s *site.Site) []Channel {
	n := notify.New(s.Ledger, s.Set.Settings)
	problems := unusable(s, n)
	pending, _ := s.Outbox() // doctor reports what cannot be read
	_, letter := s.CountDead()
	pending = append(pending, letter)
	all := []Channel{}
	for _, name := range n.Channels {
		c := Channel{Name: name, Status: "ok"}
		for _, a := range slices.Backward(pending) {
			if cause := a.Deliveries[name].Error; cause != "" {
				c.Status, c.Problem = "failing", &cause
			}
		}
		if problem := problems["channel "+name]; problem != "" {
			c.Status, c.Problem = "unusable", &problem
		}
		all = append(all, c)
	}
	return all
}
