// Package notify pumps the outbox: it gathers the alerts that are due into one
// message for each channel, and records what became of it. It decides nothing
// about what is worth an alert.
package notify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/walle/walle/cmd/internal/engine/channel"
	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/outbox"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// A Notifier sends a ledger's alerts to the channels of some Settings.
type Notifier struct {
	ledger   *ledger.Ledger
	settings spec.Settings
	env      channel.Env
	// Channels are the names of the channels, sorted.
	Channels []string
}

// New returns a notifier, having read the Settings' env_file.
func New(l *ledger.Ledger, s spec.Settings) *Notifier {
	return &Notifier{l, s, channel.LoadEnv(s), slices.Sorted(maps.Keys(s.Channels))}
}

// Unusable says, for each channel that cannot be used here, why not. The
// heartbeat counts as one.
func (n *Notifier) Unusable() map[string]string {
	problems := map[string]string{}
	for name, c := range n.settings.Channels {
		if problem := channel.Problem(c, n.env); problem != "" {
			problems["channel "+name] = problem
		}
	}
	if environ.Given(n.settings.Heartbeat) {
		if problem := channel.AddressProblem(n.settings.Heartbeat, n.env); problem != "" {
			problems["heartbeat"] = problem
		}
	}
	return problems
}

// Heartbeat tells the outside that a tick did its work.
func (n *Notifier) Heartbeat(ctx context.Context) error {
	if !environ.Given(n.settings.Heartbeat) {
		return nil
	}
	return channel.Ping(ctx, n.settings.Heartbeat, n.env)
}

// Pump gives every channel what is due, each without waiting for the others. It
// returns what a person should hear by other means: an alert's first failure on
// a channel, and its last.
func (n *Notifier) Pump(ctx context.Context) (warnings []string, err error) {
	if len(n.Channels) == 0 {
		return nil, nil
	}
	if alerts, err := n.ledger.MendOutbox(); len(alerts) == 0 {
		return nil, err
	}
	var mu sync.Mutex
	var senders sync.WaitGroup
	for _, name := range n.Channels {
		senders.Go(func() {
			warning, sendErr := n.pump(ctx, name)
			mu.Lock()
			defer mu.Unlock()
			if err = errors.Join(err, sendErr); warning != "" {
				warnings = append(warnings, warning)
			}
		})
	}
	senders.Wait()
	buried, sweepErr := n.sweep()
	return append(warnings, buried...), errors.Join(err, sweepErr)
}

func (n *Notifier) pump(ctx context.Context, name string) (warning string, err error) {
	if n.leavesToOthers(name) {
		return "", nil
	}
	lease, err := n.ledger.Store.Hold("channel/" + name)
	if errors.Is(err, state.ErrHeld) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer lease.Release()

	alerts, _ := n.ledger.Outbox() // afresh, now that no other tick is sending; Pump has dealt with damage
	alerts = slices.DeleteFunc(alerts, func(a outbox.Alert) bool {
		return !a.Deliveries[name].Open() || !slices.Contains(a.For(n.Channels), name)
	})
	now := n.ledger.Clock.Now()
	if !slices.ContainsFunc(alerts, func(a outbox.Alert) bool { return a.Deliveries[name].Due(now) }) {
		return "", nil
	}
	cause := ""
	if err := n.Send(ctx, name, notices(alerts)); err != nil {
		cause = err.Error()
	}
	for _, a := range alerts {
		err = errors.Join(err, n.ledger.Tried(a.ID, name, cause))
	}
	fresh := slices.DeleteFunc(alerts, func(a outbox.Alert) bool { return a.Deliveries[name].Attempts > 0 })
	if cause != "" && len(fresh) > 0 {
		warning = fmt.Sprintf("channel %s did not take this alert, and will be tried again: %s\n%s", name, cause, n.message(notices(fresh)).Text)
	}
	return warning, err
}

// sweep takes out of the outbox what there is nothing left to try for.
func (n *Notifier) sweep() (warnings []string, err error) {
	if n.outdated() {
		return nil, nil
	}
	alerts, _ := n.ledger.Outbox()
	var buried []outbox.Alert
	for _, a := range alerts {
		switch settled, dead := a.Settled(n.Channels); {
		case dead:
			err, buried = errors.Join(err, n.ledger.Bury(a)), append(buried, a)
		case settled && len(a.For(n.Channels)) > 0:
			err = errors.Join(err, n.ledger.Delivered(a.ID))
		}
	}
	if len(buried) > 0 {
		warnings = []string{"a channel refused this for a day, so it is now a dead letter (see walle doctor):\n" + n.message(notices(buried)).Text}
	}
	return warnings, err
}

// Print gives show the alerts that have no channel, even if there are none, and
// counts them as delivered if it succeeds.
func (n *Notifier) Print(show func([]event.Notice) error) error {
	unaddressed := func() ([]outbox.Alert, error) {
		alerts, err := n.ledger.MendOutbox()
		return slices.DeleteFunc(alerts, func(a outbox.Alert) bool { return len(a.For(n.Channels)) > 0 }), err
	}
	if alerts, err := unaddressed(); len(alerts) == 0 || n.outdated() {
		return errors.Join(err, show(nil))
	}
	lease, err := n.ledger.Store.Hold("channel/" + event.Self)
	if errors.Is(err, state.ErrHeld) {
		return show(nil)
	} else if err == nil { // without the lease an alert may show twice, which beats not at all
		defer lease.Release()
	}
	alerts, err := unaddressed()
	if err := show(notices(alerts)); err != nil {
		return err
	}
	for _, a := range alerts {
		err = errors.Join(err, n.ledger.Delivered(a.ID))
	}
	return err
}

// outdated reports whether another host has a later commit. Its Settings may have a channel
// that these lack, so it is for that host to say when an alert is done with.
func (n *Notifier) outdated() bool {
	return n.ledger.AnyOther(func(h ledger.Host) bool { return h.Revision.Compare(n.ledger.LastTick().Revision) > 0 })
}

// leavesToOthers keeps a host that lacks a channel's secret from using up the tries of one that has it.
func (n *Notifier) leavesToOthers(name string) bool {
	return n.ledger.AnyOther(func(h ledger.Host) bool {
		return h.Unusable["channel "+name] == "" && channel.Problem(n.settings.Channels[name], n.env) != "" &&
			h.Revision.Compare(n.ledger.LastTick().Revision) >= 0
	})
}

// Send makes one attempt to put notices on a channel, past the outbox.
func (n *Notifier) Send(ctx context.Context, name string, notices []event.Notice) error {
	return channel.Send(ctx, n.settings.Channels[name], n.env, filepath.Dir(n.settings.File), n.message(notices))
}

func (n *Notifier) message(notices []event.Notice) channel.Message {
	masker := n.env.Masker()
	m := channel.Message{ID: notices[0].ID, Host: n.ledger.Host, Alerts: slices.Clone(notices)}
	var ids []string
	for i := range m.Alerts {
		m.Alerts[i].Message, ids = masker.String(m.Alerts[i].Message), append(ids, m.Alerts[i].ID)
	}
	if len(ids) > 1 {
		m.ID = "batch-" + job.Digest(strings.Join(ids, " "))
	}
	m.Title, m.Text = outbox.Compose(m.Host, m.Alerts)
	return m
}

func notices(alerts []outbox.Alert) []event.Notice {
	all := make([]event.Notice, len(alerts))
	for i, a := range alerts {
		all[i] = a.Notice
	}
	return all
}
