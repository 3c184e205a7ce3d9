package view

import (
	"slices"

	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/spec"
)

const upcomingTimes = 5

// A JobDetail is all about one job.
type JobDetail struct {
	Job               Card     `json:"job"`
	Runs              []Run    `json:"runs"` // newest first
	More              bool     `json:"more"`
	Upcoming          []Time   `json:"upcoming"`
	Events            []Notice `json:"events"`
	Items             []Item   `json:"items"` // of the inbox
	Budget            *Budget  `json:"budget"`
	Agent             bool     `json:"agent"`              // it has prompts
	RequireAcceptance bool     `json:"require_acceptance"` // it runs only as accepted
	Actions           []string `json:"actions"`            // those that make sense now
}

// JobDetailOf returns a job with up to limit of its runs, and as many events.
func JobDetailOf(s *site.Site, name string, limit int) (JobDetail, error) {
	subject, err := s.Subject(anyInstance(s, name))
	j := subject.Job
	if err != nil {
		return JobDetail{}, err
	} else if j == nil {
		return JobDetail{}, site.Missingf("%s no longer has a recipe in %s\n  hint: `walle runs %[1]s` lists its runs", name, s.Set.Dir)
	}
	name = j.Name
	runs, runsErr := RunsOf(s, []string{name}, limit)
	activity, _ := ActivityOf(s, []string{name}, limit) // doctor reports what cannot be read
	inbox, _ := InboxOf(s)
	v := JobDetail{
		Runs: runs.Runs, More: runs.More, Upcoming: []Time{}, Events: activity.Events, Agent: j.Agent != nil, RequireAcceptance: j.RequireAcceptance,
		Items: slices.DeleteFunc(inbox.Items, func(i Item) bool { return Or(i.Job) != name }), Actions: []string{},
	}
	v.Job = cardOf(JobOf(s, j), v.Items)
	if r, _, err := s.Peek(ledger.About(j)); err == nil { // or else the card says so
		v.Upcoming, v.Actions = upcoming(s, j, &r, upcomingTimes), actions(j, &r)
	}
	if len(j.Problems) == 0 && j.Budget != nil {
		v.Budget = new(budgetOf(s, j))
	}
	return v, runsErr
}

func actions(j *spec.Job, r *job.Record) []string {
	valid, waiting, all := len(j.Problems) == 0, keeper.HasWaiter(*r), []string{}
	offer := func(action string, when bool) {
		if when {
			all = append(all, action)
		}
	}
	offer("run", valid && !waiting && r.BarsCommand(j, run.Manual) == "")
	offer("probe", valid && !waiting && r.BarsCommand(j, run.Probe) == "" && r.Ailing())
	offer("recheck", r.State == job.NeedsSetup)
	offer("enable", j.Enabled && j.Deprecated == "" && (r.Disabled || r.Breaker.Open()))
	offer("disable", !r.Off)
	offer("cancel", waiting || r.Going())
	offer("steer", r.Live != nil && j.Agent != nil)
	offer("accept", valid && r.Unaccepted != "")
	return all
}
