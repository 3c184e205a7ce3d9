package view

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
)

// An Overview is a whole site at a glance.
type Overview struct {
	At         Time           `json:"at"`
	Recipes    string         `json:"recipes"`
	State      string         `json:"state"`
	Jobs       []Card         `json:"jobs"` // by group, and most urgent first
	Inbox      []Item         `json:"inbox"`
	Heals      []Heal         `json:"heals"` // newest first
	Problems   []spec.Problem `json:"problems"`
	Removed    []string       `json:"removed"`
	Unreadable *string        `json:"unreadable"` // what could not be read, so that the rest may be incomplete
	Connected  Connected      `json:"connected"`
}

// A Group says how much a job asks of a person.
type Group string

// The groups, most urgent first.
const (
	NeedsYou   Group = "needs_you"
	Recovering Group = "recovering" // walle is dealing with it
	Healthy    Group = "healthy"
	Off        Group = "off"
)

func (g Group) urgency() int { return slices.Index([]Group{NeedsYou, Recovering, Healthy, Off}, g) }

// A Card is a job, with the few words that a list has room for.
type Card struct {
	Job
	Group Group   `json:"group"`
	Chip  string  `json:"chip"` // what happens next
	Gist  *string `json:"note"`
}

// A Heal is a job's recovery by itself, within the past day.
type Heal struct {
	ID  string `json:"id"` // the same for as long as it is listed
	Job string `json:"job"`
	At  Time   `json:"at"`
}

// OverviewOf returns the overview. What cannot be read is named in it, and hides nothing else.
func OverviewOf(s *site.Site) Overview {
	status, err := StatusOf(s)
	inbox, inboxErr := InboxOf(s)
	v := Overview{
		At: status.At, Recipes: status.Recipes, State: status.State, Jobs: []Card{}, Inbox: inbox.Items, Heals: []Heal{},
		Problems: status.Problems, Removed: status.Removed, Connected: connected(s, status),
	}
	if err = cmp.Or(err, inboxErr); err != nil {
		v.Unreadable = Maybe(err.Error())
	}
	waiting := map[string]bool{}
	for _, item := range inbox.Items {
		waiting[Or(item.Job)] = true
	}
	for _, j := range status.Jobs {
		if v.Jobs = append(v.Jobs, cardOf(j, waiting[j.Name])); j.State == job.SelfHealed {
			v.Heals = append(v.Heals, Heal{fmt.Sprint(j.Name, "@", j.healedAt.Unix()), j.Name, Time{j.healedAt}})
		}
	}
	slices.SortStableFunc(v.Jobs, func(a, b Card) int { return cmp.Compare(a.Group.urgency(), b.Group.urgency()) })
	slices.SortStableFunc(v.Heals, func(a, b Heal) int { return b.At.Compare(a.At.Time) })
	return v
}

func cardOf(j Job, inInbox bool) Card {
	c := Card{Job: j, Group: Healthy, Chip: j.Next, Gist: Maybe(j.Note)}
	switch rank := urgency(j.State); {
	case inInbox || rank <= urgency(job.NeedsSetup):
		c.Group = NeedsYou
	case rank <= urgency(job.Waiting):
		c.Group = Recovering
	case rank >= urgency(job.Disabled):
		c.Group = Off
	}
	return c
}
