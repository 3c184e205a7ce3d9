package view

import (
	"maps"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/notify"
	"github.com/walle/walle/cmd/internal/model/outbox"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// Alerts is how delivery stands.
type Alerts struct {
	Channels  []string `json:"channels"`
	Unusable  []string `json:"unusable"` // each names a channel and says why
	Pending   int      `json:"pending"`
	OldestAt  Time     `json:"oldest_pending_at"`
	Dead      int      `json:"dead"`
	LastError *string  `json:"last_error"`
}

// AlertsOf returns how delivery stands. Channels are judged as the last tick
// found them where it found fault, since it has cron's environment and not ours.
func AlertsOf(s *site.Site) Alerts {
	n := notify.New(s.Ledger, s.Set.Settings)
	v := Alerts{Channels: List(n.Channels), Unusable: []string{}}
	problems := unusable(s, n)
	for _, what := range slices.Sorted(maps.Keys(problems)) {
		v.Unusable = append(v.Unusable, what+": "+problems[what])
	}
	pending, _ := s.Outbox() // doctor reports what cannot be read
	dead, letter := s.CountDead()
	if v.Pending, v.Dead = len(pending), dead; len(pending) > 0 {
		v.OldestAt = Time{pending[0].At}
	}
	for _, a := range append([]outbox.Alert{letter}, pending...) {
		for _, name := range n.Channels {
			if cause := a.Deliveries[name].Error; cause != "" {
				v.LastError = Maybe(name + ": " + cause)
			}
		}
	}
	return v
}

// unusable says what is wrong with "channel NAME" and "heartbeat".
func unusable(s *site.Site, n *notify.Notifier) map[string]string {
	problems := n.Unusable()
	for what, problem := range s.LastTick().Unusable {
		if problems[what] == "" {
			problems[what] = "at the last tick, " + problem
		}
	}
	if system, _ := s.System(); system.HeartbeatError != "" && problems["heartbeat"] == "" {
		problems["heartbeat"] = "the last one failed: " + system.HeartbeatError
	}
	return problems
}
