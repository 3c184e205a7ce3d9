package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
)

// An Overview is a whole site at a glance. Its size does not depend on the number of jobs.
type Overview struct {
	At         Time            `json:"at"`
	Recipes    string          `json:"recipes"`
	State      string          `json:"state"`
	Groups     map[Group]Count `json:"groups"`
	Jobs       []Card          `json:"jobs"`  // the first of each group, most urgent first
	Inbox      int             `json:"inbox"` // how many items it has
	Healed     int             `json:"healed"`
	Heals      []Heal          `json:"heals"`      // the latest of those, newest first
	Items      []Item          `json:"items"`      // of the inbox, those that no job stands for
	Problems   []spec.Problem  `json:"problems"`   // likewise
	Unreadable []string        `json:"unreadable"` // what could not be read, so that the rest may be incomplete
	Connected  Connected       `json:"connected"`
}

const latestHeals = 50

// A Group says how much a job asks of a person.
type Group string

// The groups, most urgent first.
const (
	NeedsYou   Group = "needs_you"
	Recovering Group = "recovering" // walle is dealing with it
	Healthy    Group = "healthy"
	Off        Group = "off"
)

func groups() []Group { return []Group{NeedsYou, Recovering, Healthy, Off} }

// A Count is how many jobs a group has, and how many of them a search found.
type Count struct {
	Total int `json:"total"`
	Found int `json:"found"`
}

// A Card is a job, with the few words that a list has room for.
type Card struct {
	Job
	Group    Group   `json:"group"`
	Chip     string  `json:"chip"` // what happens next
	Gist     *string `json:"note"`
	Stranded bool    `json:"stranded"` // a run of it waits in Recovery
}

// A Heal is a job's recovery by itself, within the past day.
type Heal struct {
	ID  string `json:"id"` // the same for as long as it is listed
	Job string `json:"job"`
	At  Time   `json:"at"`
}

// A Search chooses the jobs of an Overview. An empty field asks for nothing.
type Search struct {
	Words string // each must be in the name, description, note or state
	Kind  string
	Group Group // the only one to list; all are counted
	Limit int   // of each group
}

func (q Search) finds(j *Job, items []Item) bool {
	if q.Kind != "" && !strings.EqualFold(q.Kind, j.Kind) {
		return false
	}
	for word := range strings.FieldsSeq(strings.ToLower(q.Words)) {
		has := func(text string) bool { return strings.Contains(strings.ToLower(text), word) }
		if !has(j.Name) && !has(Or(j.Description)) && !has(noteOf(j, items)) && !strings.Contains(string(j.State), strings.ReplaceAll(word, "-", "_")) {
			return false
		}
	}
	return true
}

// Overview returns a site's overview. What cannot be read is named in it, and hides nothing else.
func (r *Roster) Overview(s *site.Site, q Search) (Overview, error) {
	if q.Group != "" && !slices.Contains(groups(), q.Group) {
		return Overview{}, site.Usagef("group must be one of %v", groups())
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	inbox, err := InboxOf(s)
	v := Overview{At: Time{s.Clock.Now()}, Recipes: s.Set.Dir, State: s.Store.Dir(), Inbox: len(inbox.Items), Unreadable: []string{}, Connected: connected(s)}
	if err = cmp.Or(r.update(s), err); err != nil {
		v.Unreadable = append(v.Unreadable, err.Error())
	}
	items := map[string][]Item{}
	for _, item := range inbox.Items {
		items[Or(item.Job)] = append(items[Or(item.Job)], item)
	}
	// What is shown must be as it is now, and reading it may move it to another group.
	v.list(r.jobs(s), items, q)
	for _, c := range v.Jobs {
		r.reread(s, c.Name)
	}
	v.list(r.jobs(s), items, q)
	v.listHeals(r.jobs(s))
	v.listStrays(s, inbox.Items)
	return v, nil
}

func (v *Overview) list(jobs []*Job, items map[string][]Item, q Search) {
	slices.SortStableFunc(jobs, func(a, b *Job) int { return cmp.Compare(urgency(a.State), urgency(b.State)) })
	v.Groups, v.Jobs = map[Group]Count{}, []Card{}
	for _, group := range groups() {
		var n Count
		for _, j := range jobs {
			if groupOf(j, items[j.Name]) != group {
				continue
			}
			if n.Total++; !q.finds(j, items[j.Name]) {
				continue
			}
			if n.Found++; n.Found <= q.Limit && cmp.Or(q.Group, group) == group {
				v.Jobs = append(v.Jobs, cardOf(*j, items[j.Name]))
			}
		}
		v.Groups[group] = n
	}
}

func (v *Overview) listHeals(jobs []*Job) {
	healed := slices.DeleteFunc(jobs, func(j *Job) bool { return j.State != job.SelfHealed })
	slices.SortStableFunc(healed, func(a, b *Job) int { return b.healedAt.Compare(a.healedAt) })
	v.Healed, v.Heals = len(healed), []Heal{}
	for _, j := range healed[:min(len(healed), latestHeals)] {
		v.Heals = append(v.Heals, Heal{fmt.Sprint(j.Name, "@", j.healedAt.Unix()), j.Name, Time{j.healedAt}})
	}
}

func (v *Overview) listStrays(s *site.Site, inbox []Item) {
	v.Problems = List(job.Unowned(s.Set))
	v.Items = slices.DeleteFunc(inbox, func(i Item) bool { return i.Type == event.InvalidRecipe || s.Set.Job(Or(i.Job)) != nil })
}

func cardOf(j Job, items []Item) Card {
	return Card{Job: j, Group: groupOf(&j, items), Chip: j.Next, Gist: Maybe(noteOf(&j, items)), Stranded: slices.ContainsFunc(items, strands)}
}

func strands(i Item) bool { return i.Type == event.NeedsYou || i.Type == event.Held }

// noteOf adds what a job's state does not say of its place in the list: that only the
// inbox puts it among those that need a person, or that it has no health to go back to.
func noteOf(j *Job, items []Item) string {
	switch byState := groupOf(j, nil); {
	case len(items) > 0 && (byState != NeedsYou || j.Note == ""):
		return inboxNote(items)
	case byState == Recovering && j.Lifetime.OK == 0:
		return strings.TrimSuffix("has never succeeded: "+j.Note, ": ")
	}
	return j.Note
}

// inboxNote quotes the item that Recovery would resolve, or else the oldest.
func inboxNote(items []Item) string {
	line, _, _ := strings.Cut(items[max(slices.IndexFunc(items, strands), 0)].Message, "\n")
	if len(items) > 1 {
		return fmt.Sprintf("in the inbox, with %d more: %s", len(items)-1, line)
	}
	return "in the inbox: " + line
}

func groupOf(j *Job, items []Item) Group {
	switch rank := urgency(j.State); {
	case len(items) > 0 || rank <= urgency(job.NeedsSetup):
		return NeedsYou
	case rank <= urgency(job.Waiting):
		return Recovering
	case rank >= urgency(job.Disabled):
		return Off
	}
	return Healthy
}
