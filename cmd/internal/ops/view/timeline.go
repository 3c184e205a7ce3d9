package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
)

// The bounds of a Timeline, which keep its cost apart from the size of history.
const (
	timelineSpan  = 24 * time.Hour
	TimelineLanes = 24
	LaneRuns      = 96 // past, and as many coming
)

// A Timeline is the past day's runs and the next day's.
type Timeline struct {
	At      Time   `json:"at"`
	From    Time   `json:"from"`
	To      Time   `json:"to"`
	Lanes   []Lane `json:"lanes"`   // most urgent first, and then the latest to have run
	Omitted int    `json:"omitted"` // the jobs that were left out
}

// A Lane is one job's part of a Timeline.
type Lane struct {
	Job         string    `json:"job"`
	State       job.State `json:"state"`
	Past        []Span    `json:"past"` // oldest first
	Upcoming    []Time    `json:"upcoming"`
	PastCut     bool      `json:"past_cut"` // the day held earlier runs
	UpcomingCut bool      `json:"upcoming_cut"`
}

// A Span is a run, as a Timeline shows it.
type Span struct {
	ID         string     `json:"id"`
	Status     run.Status `json:"status"`
	StartedAt  Time       `json:"started_at"`
	FinishedAt Time       `json:"finished_at"`
}

// TimelineOf returns the timeline of those of the named jobs that have anything to show.
func TimelineOf(s *site.Site, names []string) (Timeline, error) {
	var jobs []*Job
	for _, name := range names {
		subject, err := s.Subject(name)
		if err != nil {
			return Timeline{}, err
		} else if subject.Job != nil {
			jobs = append(jobs, new(JobOf(s, subject.Job)))
		}
	}
	return timeline(s, jobs), nil
}

// Timeline is TimelineOf for every job.
func (r *Roster) Timeline(s *site.Site) (Timeline, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.update(s)
	return timeline(s, r.jobs(s)), err
}

func timeline(s *site.Site, jobs []*Job) Timeline {
	now := s.Clock.Now()
	v := Timeline{At: Time{now}, From: Time{now.Add(-timelineSpan)}, To: Time{now.Add(timelineSpan)}, Lanes: []Lane{}}
	active := slices.DeleteFunc(jobs, func(j *Job) bool {
		return j.Running == nil && !j.lastEnd.After(v.From.Time) && (j.NextRunAt.IsZero() || !j.NextRunAt.Before(v.To.Time))
	})
	slices.SortStableFunc(active, func(a, b *Job) int {
		return cmp.Or(cmp.Compare(trouble(a), trouble(b)), b.lastStart.Compare(a.lastStart))
	})
	v.Omitted = max(0, len(active)-TimelineLanes)
	for _, shown := range active[:len(active)-v.Omitted] {
		j := s.Set.Job(shown.Name)
		r, _, err := s.Peek(ledger.About(j))
		if err != nil {
			continue // status reports it
		}
		lane := Lane{Job: j.Name, State: r.State}
		lane.Past, lane.PastCut = past(s.Ledger, r, v.From.Time)
		lane.Upcoming = slices.DeleteFunc(upcoming(s, j, &r, LaneRuns+1), func(t Time) bool { return t.After(v.To.Time) })
		if lane.UpcomingCut = len(lane.Upcoming) > LaneRuns; lane.UpcomingCut {
			lane.Upcoming = lane.Upcoming[:LaneRuns]
		}
		v.Lanes = append(v.Lanes, lane)
	}
	return v
}

// trouble ranks all jobs that are well alike.
func trouble(j *Job) int { return min(urgency(j.State), urgency(job.Healthy)) }

// past walks back from the latest run, so that it reads only what it shows.
func past(l *ledger.Ledger, record job.Record, from time.Time) (spans []Span, cut bool) {
	spans = []Span{}
	for n := record.LastRun; n > 0; n-- {
		r, err := l.Run(record, n)
		if err == nil && r.Status != run.Running && r.FinishedAt.Before(from) {
			break
		}
		if cut = err != nil || len(spans) == LaneRuns; cut {
			break
		}
		spans = append(spans, Span{r.ID(), r.Status, Time{r.StartedAt}, Time{r.FinishedAt}})
	}
	slices.Reverse(spans)
	return spans, cut
}

// upcoming returns up to n times at which a job is expected to start. Past the
// next, nothing can be said of one that is failing, and nothing at all of one that waits on a check.
func upcoming(s *site.Site, j *spec.Job, r *job.Record, n int) []Time {
	next := r.NextRun(j, s.Clock.Now())
	if next.IsZero() || r.Obstacle != nil {
		return []Time{}
	}
	times := []Time{{next}}
	if !j.Schedule.IsZero() && r.Breaker.Failures == 0 {
		for _, at := range r.Slots.Upcoming(j, s.JitterSeed(), n-1, next) {
			times = append(times, Time{at})
		}
	}
	return times
}
