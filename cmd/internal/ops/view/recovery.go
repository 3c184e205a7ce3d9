package view

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// Recovery lists the runs that wait for a person's finding.
type Recovery struct {
	Runs []Incident `json:"runs"`
}

// An Incident is a run whose outcome a person must judge, and what there is to go on.
type Incident struct {
	Run
	Holding bool              `json:"holding"` // its job does not run until it is reconciled
	Known   []string          `json:"known"`
	Unknown []string          `json:"unknown"`
	Check   []string          `json:"check"`
	Spec    map[string]string `json:"spec"` // what it started with
}

// RecoveryOf returns the runs that are unreviewed or hold their job, oldest first.
func RecoveryOf(s *site.Site) (Recovery, error) {
	items, err := s.Inbox()
	v := Recovery{Runs: []Incident{}}
	for _, item := range items {
		if item.Run == "" || item.Type != event.NeedsYou && item.Type != event.Held {
			continue
		}
		incident, findErr := IncidentOf(s, item.Run)
		if err = errors.Join(err, findErr); findErr == nil {
			v.Runs = append(v.Runs, incident)
		}
	}
	return v, err
}

// IncidentOf returns what is and is not known of a run.
func IncidentOf(s *site.Site, id string) (Incident, error) {
	r, record, err := s.Find(id)
	if err != nil {
		return Incident{}, err
	}
	v := Incident{Run: RunOf(s.Ledger, r), Holding: record.Hold != nil && record.Hold.N == r.N, Unknown: []string{}, Check: []string{}, Spec: map[string]string{}}
	if start, err := s.Start(r.Job, r.N); err == nil && start.Spec != nil {
		v.Spec = start.Spec
	}
	v.know(s, r)
	if r.Status != run.Succeeded && r.Status != run.Running {
		v.doubt(r)
	}
	if s.Elsewhere(r) {
		v.Check = append(v.Check, "its output, whose end this host has: walle logs "+v.ID+", on "+r.Host)
	} else if _, err := os.Stat(s.LogPath(r.Job, r.N)); errors.Is(err, fs.ErrNotExist) {
		v.Known = append(v.Known, "no output was recorded")
	} else {
		v.Check = append(v.Check, "its output: walle logs "+v.ID)
	}
	if r.Stop.Ceiling() {
		v.Check = append(v.Check, "whether the ceiling is too low: raise it, accept the job, and go on with: walle run "+r.Job+" --from "+v.ID)
	}
	if r.Agent.Denied() != "" {
		v.Check = append(v.Check, "whether what the gate denied is wanted: do it yourself or change the Policy, and go on with: walle run "+r.Job+" --from "+v.ID)
	}
	for _, repair := range r.Repairs {
		if repair.Report != "" {
			v.Check = append(v.Check, "the report of its fix, "+repair.Report+"; to go on, with any edits in its workspace: walle run "+r.Job+" --from "+v.ID)
		}
	}
	if r.Workspace != "" && s.Elsewhere(r) {
		v.Check = append(v.Check, "its workspace, on "+r.Host+": "+r.Workspace)
	} else if r.Workspace != "" {
		v.Check = append(v.Check, "its workspace: "+r.Workspace)
	}
	return v, nil
}

func (v *Incident) know(s *site.Site, r run.Run) {
	started := "it started at " + words.Time(r.StartedAt)
	if !r.Slot.IsZero() {
		started += ", for the slot " + words.Time(r.Slot)
	} else if r.Trigger != nil {
		started += ", for the event " + r.Trigger.ID
	}
	if r.Host != "" {
		started += ", on " + r.Host
	}
	v.Known = []string{started}
	for i, p := range r.Completed() {
		v.Known = append(v.Known, run.PhaseName(p.Name, i)+" was "+phaseStatus(p))
	}
	if r.Agent != nil {
		if tried := r.Agent.Tried(); len(tried) > 0 {
			v.Known = append(v.Known, "it tried "+strings.Join(tried, ", ")+", and used "+v.Usage.String())
		}
		for _, change := range r.Agent.Changes {
			v.Known = append(v.Known, "in its workspace, it "+change)
		}
	}
	for _, e := range r.Evidence() {
		v.Known = append(v.Known, fmt.Sprintf("proof %s: %s", e.Check, e.Detail))
	}
	if r.Status != run.Running {
		v.Known = append(v.Known, r.Summary())
	}
	if late, err := s.LateResult(r.Job, r.N); err == nil {
		v.Known = append(v.Known, "its keeper later offered a result, which was refused: "+late.Summary())
	}
}

// doubt names the command whose effects are in question, if one was in progress.
func (v *Incident) doubt(r run.Run) {
	i := len(r.Completed())
	command := v.Spec["run"] + v.Spec["prompt"]
	single := command != ""
	if !single {
		command = v.Spec[fmt.Sprintf("phase %d run", i+1)] + v.Spec[fmt.Sprintf("phase %d prompt", i+1)]
	}
	if !r.InPhase() && (r.Stop != run.Lost || !single && command != "") {
		v.Known = append(v.Known, "no phase was in progress, so it is safe to go on with: walle run "+r.Job+" --from "+v.ID)
		return
	}
	what := "its command"
	if command != "" {
		what = "`" + words.Line(command, 200) + "`"
	}
	v.Unknown = append(v.Unknown, "how much of its work "+what+" did")
	if r.Stop == run.Lost {
		v.Unknown = append(v.Unknown, "when it ended, and with what exit code")
	}
	if r.Stop == run.Lost && r.Host != "" {
		v.Unknown = append(v.Unknown, "whether it still goes on, if "+r.Host+" was only frozen")
	}
	v.Check = append(v.Check, "whatever "+what+" acts on, for effects since "+words.Time(r.StartedAt))
}
