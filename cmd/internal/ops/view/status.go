package view

import (
	"cmp"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state/live"
)

// Status is the state of every job, and of walle itself.
type Status struct {
	At           Time           `json:"at"`
	Recipes      string         `json:"recipes"`
	State        string         `json:"state"`
	LastTickAt   Time           `json:"last_tick_at"`
	TicksStopped bool           `json:"ticks_stopped"`
	Jobs         []Job          `json:"jobs"`      // what needs a person first
	Removed      []string       `json:"removed"`   // jobs with history but no recipe
	Elsewhere    []string       `json:"elsewhere"` // jobs whose recipe only other hosts have
	Problems     []spec.Problem `json:"problems"`
	Inbox        int            `json:"inbox"`
	Alerts       Alerts         `json:"alerts"`
	Fleet        *Fleet         `json:"fleet"`
	Barred       *string        `json:"barred"` // why nothing starts on this host, whatever its jobs' state
}

// A Job is one job's health, and what happens to it next.
type Job struct {
	Name        string     `json:"name"`
	Kind        string     `json:"kind"`
	Description *string    `json:"description"`
	File        string     `json:"file"`
	OneOff      bool       `json:"one_off"` // it was given on the command line, and its file stands for its folder
	Schedule    *string    `json:"schedule"`
	State       job.State  `json:"state"`
	Since       Time       `json:"since"`
	Reason      run.Reason `json:"reason"`

	Running             *string      `json:"running"` // a run's id
	Paused              bool         `json:"paused"`
	PendingEvents       int          `json:"pending_events"`
	NextRunAt           Time         `json:"next_run_at"`
	AutoDisabledAt      Time         `json:"auto_disabled_at"`
	NextProbeAt         Time         `json:"next_probe_at"`
	ConsecutiveFailures int          `json:"consecutive_failures"`
	ProbeAttempts       int          `json:"probe_attempts"`
	LastError           *string      `json:"last_error"`
	LastRun             *string      `json:"last_run"`
	LastSuccessAt       Time         `json:"last_success_at"`
	Recent              job.Tally    `json:"recent"`
	Lifetime            job.Tally    `json:"lifetime"`
	History             []run.Status `json:"history"` // of the recent runs, oldest first

	Explanation

	healedAt, lastStart, lastEnd time.Time
	unlisted                     bool
}

// StatusOf returns the status of the named jobs, or of all if none is named.
func StatusOf(s *site.Site, names ...string) (Status, error) {
	tick, stopped := LastTick(s)
	v := Status{
		At: Time{s.Clock.Now()}, Recipes: s.Set.Dir, State: s.Store.Dir(), LastTickAt: Time{tick},
		TicksStopped: stopped, Fleet: FleetOf(s), Barred: barred(s),
		Jobs: []Job{}, Removed: []string{}, Elsewhere: []string{}, Problems: List(s.Set.Problems), Alerts: AlertsOf(s),
	}
	items, _ := s.Inbox() // doctor reports what cannot be read
	v.Inbox = len(items)
	s, subjects, err := survey(s, names, ledger.Items)
	for _, subject := range subjects {
		if subject.Job != nil {
			v.Jobs = append(v.Jobs, JobOf(s, subject.Job))
			continue
		}
		switch r, _, err := s.Peek(subject); {
		case err == nil && r.Aside != "" && v.Fleet != nil:
			if len(names) > 0 || !r.Defined.OneOff && r.MissingAt.IsZero() {
				v.Elsewhere = append(v.Elsewhere, subject.Name)
			}
		case err != nil || len(names) > 0 || !s.Departed(&r):
			v.Removed = append(v.Removed, subject.Name)
		}
	}
	v.Jobs = slices.DeleteFunc(v.Jobs, func(j Job) bool { return j.unlisted && len(names) == 0 })
	slices.SortStableFunc(v.Jobs, func(a, b Job) int { return cmp.Compare(urgency(a.State), urgency(b.State)) })
	return v, err
}

func barred(s *site.Site) *string {
	if s.Barred != nil {
		return Maybe(s.Barred.Error())
	} else if why := s.LastTick().Barred; why != "" && s.Fleet != nil { // a full etcd can still be read
		return Maybe("at its last tick, " + why)
	}
	return nil
}

// survey is Subjects, with a site on which reading them all takes few requests.
func survey(s *site.Site, names []string, more ...ledger.Part) (_ *site.Site, subjects []ledger.Subject, err error) {
	if len(names) == 0 {
		s, err = s.Preloaded(more...)
	}
	if err == nil {
		subjects, err = Subjects(s, names)
	}
	return s, subjects, err
}

// Subjects returns the named jobs, or all if none is named. The plain name of a job
// that runs on each host stands for all its instances.
func Subjects(s *site.Site, names []string) ([]ledger.Subject, error) {
	if len(names) == 0 {
		return s.Subjects()
	}
	var subjects []ledger.Subject
	for _, name := range names {
		if all := s.Instances(name); len(all) > 0 {
			subjects = append(subjects, all...)
			continue
		}
		subject, err := s.Subject(name)
		if err != nil {
			return nil, err
		}
		subjects = append(subjects, subject)
	}
	return subjects, nil
}

func urgency(s job.State) int { return slices.Index(statesByUrgency(), s) }

func statesByUrgency() []job.State {
	return []job.State{
		job.Held, job.NeedsAttention, job.Invalid, job.Unaccepted, job.NeedsSetup, job.Failing, job.Recovering,
		job.Waiting, job.SelfHealed, job.Healthy, job.New, job.Disabled, job.Deprecated,
	}
}

// JobOf returns a job as the next tick would find it.
func JobOf(s *site.Site, j *spec.Job) Job {
	v := Job{Name: j.Name, Kind: j.Kind, Description: Maybe(j.Description), File: j.File, Schedule: Maybe(j.Schedule.String()), History: []run.Status{}}
	r, _, err := s.Peek(ledger.About(j))
	if err != nil {
		v.State, v.Reason, v.LastError = job.NeedsAttention, job.IsHeld, Maybe(err.Error())
		v.Explanation = Explanation{Why: "its record cannot be read", Then: "it does not run until the record can be read", Fix: Maybe("walle doctor")}
		return v
	}
	now, b := s.Clock.Now(), r.Breaker
	v.State, v.Since, v.Reason = r.State, Time{r.Since}, job.Decide(j, &r, now).Reason
	v.PendingEvents, v.NextRunAt = len(r.Triggers.Pending), Time{r.NextRun(j, now)}
	v.ConsecutiveFailures, v.ProbeAttempts = max(b.Failures, r.Triggers.Watch.Errors), b.Probes
	v.LastError, v.LastSuccessAt = Maybe(lastError(j, &r)), Time{r.LastSuccess.At}
	v.Recent, v.Lifetime, v.healedAt = r.RecentTally(), r.Lifetime, b.HealedAt
	v.lastStart, v.lastEnd = r.Last().StartedAt, r.Last().FinishedAt
	v.OneOff, v.unlisted = job.OneOff(j), unlisted(s, j, r)
	asked := keeper.HasWaiter(r)
	if (asked || !r.QueuedAt.IsZero()) && r.Live == nil {
		v.Reason = job.Queued
	}
	if r.Live != nil {
		session, _ := live.New(s.Store).Status(r.Live.ID()) // a run with no agent has none
		v.Running, v.Paused = Maybe(r.Live.ID()), session.Paused
	}
	if v.AutoDisabledAt = (Time{b.OpenedAt}); b.Open() && !r.Off && !r.HealOff {
		v.NextProbeAt = Time{b.Until}
	}
	for _, past := range r.Latest() {
		v.History, v.LastRun = append(v.History, past.Status), Maybe(past.ID())
	}
	lost := keeper.IsLost(s.Ledger, r)
	if lost && urgency(v.State) > urgency(job.Waiting) && !r.Off {
		v.State, v.Since = job.Failing, Time{r.Live.StartedAt}
	}
	x := explainer{j: j, r: &r, v: v, now: now, lost: lost, asked: asked}
	if last := r.Last(); last.Status == run.NeedsYou {
		_, err := s.Item(last.ID())
		x.incident = err == nil
	}
	v.Explanation = x.amongHosts(x.explain(), s.Here)
	return v
}

// lastError is what is wrong now, in the job's own words where it has any.
func lastError(j *spec.Job, r *job.Record) string {
	switch {
	case len(j.Problems) > 0:
		return job.Describe(j.Problems)
	case r.Damage != nil:
		return r.Damage.Cause
	case r.State == job.NeedsSetup:
		return r.SetupNeeded()
	case r.Breaker.Failures > 0 || r.Hold != nil:
		return r.LastFailure().Error
	}
	return r.Triggers.Watch.Error
}
