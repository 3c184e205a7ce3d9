package view

import (
	"errors"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// Activity is the timeline of recent runs and events, newest first.
type Activity struct {
	Events []Notice `json:"events"`
	More   bool     `json:"more"` // there are older ones
}

// ran is the type of a timeline entry for a finished run.
const ran event.Type = "run"

// ActivityOf returns up to limit entries about the named jobs, or about all and walle itself.
func ActivityOf(s *site.Site, names []string, limit int) (Activity, error) {
	s, subjects, err := survey(s, names, ledger.Journals)
	var all []event.Notice
	journal := func(owner string) {
		j, readErr := s.Journal(owner)
		err = errors.Join(err, readErr)
		all = append(all, slices.DeleteFunc(j.Entries, func(n event.Notice) bool { return n.Type == event.Succeeded || n.Type == event.Failed })...)
	}
	for _, subject := range subjects {
		r, _ := s.Record(subject.Name) // a job with no record has no runs to show
		for _, past := range r.Recent {
			message := string(past.Status)
			if past.Error != "" {
				message += ": " + words.Line(past.Error, 200)
			}
			all = append(all, event.Notice{ID: past.ID(), Type: ran, Job: past.Job, Run: past.ID(), At: past.FinishedAt, Message: message})
		}
		journal(subject.Name)
	}
	if len(names) == 0 {
		journal(event.Self)
	}
	slices.SortStableFunc(all, func(a, b event.Notice) int { return a.At.Compare(b.At) })
	more := limit > 0 && len(all) > limit
	if slices.Reverse(all); more {
		all = all[:limit]
	}
	return Activity{NoticesOf(all), more}, err
}

// Health is counts and times only, so that it is safe to send anywhere.
type Health struct {
	At           Time               `json:"at"`
	LastTickAt   Time               `json:"last_tick_at"`
	TicksStopped bool               `json:"ticks_stopped"`
	Jobs         map[job.State]int  `json:"jobs"`
	Running      int                `json:"running"`
	RecentRuns   map[run.Status]int `json:"recent_runs"`
	Inbox        int                `json:"inbox"`
	Alerts       AlertCounts        `json:"alerts"`
}

// AlertCounts is the part of Alerts that names nothing.
type AlertCounts struct {
	Pending int `json:"pending"`
	Dead    int `json:"dead"`
}

// HealthOf counts what is in a status.
func HealthOf(s Status) Health {
	h := Health{
		At: s.At, LastTickAt: s.LastTickAt, TicksStopped: s.TicksStopped, Jobs: map[job.State]int{}, RecentRuns: map[run.Status]int{},
		Inbox: s.Inbox, Alerts: AlertCounts{s.Alerts.Pending, s.Alerts.Dead},
	}
	for _, j := range s.Jobs {
		if h.Jobs[j.State]++; j.Running != nil {
			h.Running++
		}
		for _, status := range j.History {
			h.RecentRuns[status]++
		}
	}
	return h
}
