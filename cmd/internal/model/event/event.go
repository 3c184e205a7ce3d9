// Package event holds what follows from a change of state: an alert, an inbox
// item, another job's start. Events are committed in the same write as their
// cause, and handed on afterwards. The package touches no disk and no clock.
package event

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/walle/walle/cmd/internal/model/run"
)

// A Type says what happened.
type Type string

// Events that can alert.
const (
	Failing         Type = "failing"
	Recovered       Type = "recovered"
	SelfHealed      Type = "self_healed"
	NeedsAttention  Type = "skill_needs_attention"
	NeedsSetup      Type = "needs_setup"
	NeedsYou        Type = "needs_you"
	InvalidRecipe   Type = "invalid_recipe"
	Waiting         Type = "waiting"
	Stale           Type = "stale"
	LongRun         Type = "long_run"
	Leftovers       Type = "leftovers"
	RecipeMissing   Type = "recipe_missing"
	CorruptRecord   Type = "corrupt_record"
	Unaccepted      Type = "unaccepted"
	OverBudget      Type = "over_budget"
	Succeeded       Type = "succeeded"
	Failed          Type = "failed"
	ClockJump       Type = "clock_jump"
	StoreFailed     Type = "store_failed"
	Reminder        Type = "reminder"
	Test            Type = "test"
	Fallback        Type = "fallback"
	RoutesExhausted Type = "routes_exhausted"
	BudgetPool      Type = "budget_pool"
	HostSilent      Type = "host_silent"
)

// Events that are only recorded.
const (
	AutoDisabled Type = "auto_disabled"
	Cleared      Type = "cleared"
	Held         Type = "held"
	Disabled     Type = "disabled"
	Enabled      Type = "enabled"
	Accepted     Type = "accepted"
	Reviewed     Type = "reviewed"
	Reconciled   Type = "reconciled"
	Restored     Type = "restored"
	DeadLetters  Type = "dead_letters"
	Dropped      Type = "dropped"
	Charged      Type = "charged"
	LateResult   Type = "late_result"
)

// A Notice is an event as a person reads it.
type Notice struct {
	ID      string    `json:"id"`
	Type    Type      `json:"type"`
	Job     string    `json:"job,omitempty"`
	Run     string    `json:"run,omitempty"`
	At      time.Time `json:"at"`
	Message string    `json:"message"`
	Next    string    `json:"next,omitempty"` // the command to run
}

// An Event is a Notice and what must be derived from it. Deriving twice does no harm.
type Event struct {
	Notice
	Alert    bool        `json:"alert,omitempty"`
	Channels []string    `json:"channels,omitzero"` // nil for all
	Opens    string      `json:"opens,omitempty"`   // an inbox item's id
	Closes   string      `json:"closes,omitempty"`  // an inbox item's id
	Starts   []string    `json:"starts,omitempty"`  // jobs that run after this one
	Review   *run.Review `json:"review,omitempty"`  // to file with Run
	Charge   *Charge     `json:"charge,omitempty"`  // to settle Run's reservation with
	Amends   bool        `json:"amends,omitempty"`  // only the wording of Opens changed
}

// A Charge is what a run cost a Budget's pool.
type Charge struct {
	Pool     string  `json:"pool"`
	USD      float64 `json:"usd"`
	Complete bool    `json:"complete,omitempty"` // otherwise it may have cost more
}

// A Condition is something that is true for a while, and is told once.
type Condition struct {
	Type    Type      `json:"type"`
	Run     string    `json:"run,omitempty"`
	Message string    `json:"message"`
	Next    string    `json:"next,omitempty"`
	Inbox   bool      `json:"inbox,omitempty"` // it waits for a person
	Quiet   bool      `json:"quiet,omitempty"` // it follows from something already told, so only the reminder mentions it
	Since   time.Time `json:"since"`
}

// A Board is the part of a record that remembers what has been told.
type Board struct {
	Raised map[string]Condition `json:"raised,omitempty"` // by inbox id
	Events []Event              `json:"events,omitempty"` // not yet handed on, oldest first
	Posted int                  `json:"posted,omitempty"`
}

// An Owner is whose board it is, and whom its events reach.
type Owner struct {
	Job      string   `json:"job,omitempty"`     // empty for walle itself
	Channels []string `json:"channels,omitzero"` // nil for all
	Types    []string `json:"types,omitzero"`    // nil for the default
}

// Wants reports whether an event of this type is an alert for the owner.
func (o Owner) Wants(t Type) bool {
	if o.Channels != nil && len(o.Channels) == 0 {
		return false
	}
	if o.Types == nil {
		return t != Succeeded && t != Failed
	}
	return slices.Contains(o.Types, string(t))
}

// Self stands in for a job's name in the ids of walle's own events. No job can have it.
const Self = "@walle"

// Post adds an event to be handed on. Its id holds the time as well as a count,
// so that ids stay distinct when a record is rebuilt.
func (b *Board) Post(o Owner, e Event, now time.Time) {
	b.Posted++
	name := o.Job
	if name == "" {
		name = Self
	}
	e.ID = name + "." + strconv.FormatInt(now.UnixMilli(), 36) + "-" + strconv.Itoa(b.Posted)
	e.Job, e.At = o.Job, now
	if e.Alert = e.Alert && o.Wants(e.Type); e.Alert {
		e.Channels = o.Channels
	}
	b.Events = append(b.Events, e)
}

// Set makes holding the conditions that are raised, and posts each difference.
func (b *Board) Set(o Owner, holding map[string]Condition, now time.Time) {
	for _, id := range slices.Sorted(maps.Keys(b.Raised)) {
		if _, ok := holding[id]; !ok {
			b.clear(o, id, now)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(holding)) {
		b.raise(o, id, holding[id], now)
	}
}

func (b *Board) clear(o Owner, id string, now time.Time) {
	c := b.Raised[id]
	delete(b.Raised, id)
	if c.Inbox {
		b.Post(o, Event{Notice: Notice{Type: Cleared, Message: string(c.Type) + " no longer holds"}, Closes: id}, now)
	}
}

func (b *Board) raise(o Owner, id string, c Condition, now time.Time) {
	old, told := b.Raised[id]
	if told && (!c.Inbox || old.Message == c.Message) {
		return
	}
	c.Since = now
	if told {
		c.Since = old.Since
	}
	if b.Raised == nil {
		b.Raised = map[string]Condition{}
	}
	b.Raised[id] = c
	e := Event{Notice: Notice{Type: c.Type, Run: c.Run, Message: c.Message, Next: c.Next}, Alert: !told && !c.Quiet, Amends: told}
	if c.Inbox {
		e.Opens = id
	}
	b.Post(o, e, now)
}

// OpenConditions returns events that would open the inbox item of each raised condition.
func (b *Board) OpenConditions(job string) []Event {
	var events []Event
	for id, c := range b.Raised {
		if c.Inbox {
			events = append(events, Event{Opens: id, Notice: Notice{Type: c.Type, Job: job, Run: c.Run, At: c.Since, Message: c.Message, Next: c.Next}})
		}
	}
	return events
}

// Amend gives an incident the wording of e, as it does an alert about it that has yet to be
// handed on. open is whether the inbox has the item: one that a person has closed stays closed.
func (b *Board) Amend(o Owner, e Event, open bool, now time.Time) {
	for i, waiting := range b.Events {
		switch e.Opens {
		case waiting.Opens:
			b.Events[i].Message, open = e.Message, true
		case waiting.Closes:
			open = false
		}
	}
	if e.Amends = true; open { // even so, since another process may be handing on the old wording
		b.Post(o, e, now)
	}
}

// Dismiss closes an inbox item on a person's word.
func (b *Board) Dismiss(o Owner, id string, now time.Time) {
	delete(b.Raised, id)
	b.Post(o, Event{Notice: Notice{Type: Reviewed, Message: id + " was reviewed"}, Closes: id}, now)
}

// Drop removes the events that have been handed on.
func (b *Board) Drop(done []Event) {
	b.Events = slices.DeleteFunc(b.Events, func(e Event) bool {
		return slices.ContainsFunc(done, func(d Event) bool { return d.ID == e.ID })
	})
}
