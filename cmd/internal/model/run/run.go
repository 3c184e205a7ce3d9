// Package run holds the record of one run of a job, and what can be worked out
// from it alone. It knows nothing of recipes or of other runs.
package run

import (
	"strconv"
	"strings"
	"time"
)

// A Reason says why a job runs or does not.
type Reason string

// The reasons to run.
const (
	Due       Reason = "due"
	Retry     Reason = "retry"
	Probe     Reason = "probe"
	Reclaim   Reason = "reclaim"
	Triggered Reason = "triggered"
	Manual    Reason = "manual"
)

// A Status is where a run stands.
type Status string

// The statuses of a run.
const (
	Pending    Status = "pending"
	Running    Status = "running"
	Succeeded  Status = "succeeded"
	Failed     Status = "failed"
	NeedsSetup Status = "needs_setup"
	NeedsYou   Status = "needs_you"
	Cancelled  Status = "cancelled"
)

// A Stop is what ended a run.
type Stop string

// The ways in which a run ends.
const (
	Exited     Stop = "exit"
	WallLimit  Stop = "wall_limit"
	Lost       Stop = "lost"
	Unverified Stop = "unverified"
	Stopped    Stop = "cancelled"

	TokenLimit      Stop = "token_limit"
	CostLimit       Stop = "cost_limit"
	ActionLimit     Stop = "action_limit"
	TurnLimit       Stop = "turn_limit"
	RoutesExhausted Stop = "routes_exhausted"
	Escalated       Stop = "escalated" // it needs a person's decision
)

// Work is what a run is for. It stays the same when the run is repeated, apart
// from the counts.
type Work struct {
	Slot     time.Time `json:"slot,omitzero"`
	Trigger  *Trigger  `json:"trigger,omitempty"`
	Retries  int       `json:"retries,omitempty"`  // earlier runs of this work that failed
	Reclaims int       `json:"reclaims,omitempty"` // earlier runs of this work that were lost
	From     int       `json:"from,omitempty"`     // the run whose completed phases this one keeps
}

// A Trigger is an event that asks for one run.
type Trigger struct {
	ID     string    `json:"id"`
	Source Source    `json:"source"`
	At     time.Time `json:"at"`
	Mark   string    `json:"mark,omitempty"` // of the file or page as it then was
}

// A Source is where a Trigger came from.
type Source string

// The sources of triggers.
const (
	After   Source = "after"
	File    Source = "file"
	Page    Source = "page"
	Webhook Source = "webhook"
	Spawn   Source = "spawn" // by another run
)

// A Run is one start of a job, and once it has ended, its result.
type Run struct {
	Job    string `json:"job"`
	N      int    `json:"n"` // only grows, so it is also the fencing token
	Reason Reason `json:"reason"`
	Work
	Missed int `json:"missed,omitempty"` // earlier slots that this run stands in for

	Status     Status    `json:"status"`
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
	Keeper     Process   `json:"keeper"`
	Host       string    `json:"host,omitempty"` // set in a fleet
	Outcome
}

// An Outcome is what a keeper saw of a run.
type Outcome struct {
	Stop      Stop    `json:"stop_reason,omitempty"`
	ExitCode  *int    `json:"exit_code,omitempty"`
	Signal    string  `json:"signal,omitempty"` // what killed it, other than walle
	Error     string  `json:"error,omitempty"`  // empty only on success
	Tail      string  `json:"tail,omitempty"`   // the end of its log, in a fleet
	Phases    []Phase `json:"phases,omitempty"`
	Workspace string  `json:"workspace,omitempty"` // set when walle made one
	Agent     *Agent  `json:"agent,omitempty"`     // set for a job that has prompts or fixes

	Repairs []Repair `json:"repairs,omitempty"`
}

// A Phase is the record of one step that was reached. Only the last can be unfinished.
type Phase struct {
	Name      string     `json:"name,omitempty"`
	Digest    string     `json:"digest,omitempty"` // of the step as written, so that a resumed run can tell it is the same
	Done      bool       `json:"done,omitempty"`
	Skipped   bool       `json:"skipped,omitempty"` // done, because its `when` failed
	Evidence  []Evidence `json:"evidence,omitempty"`
	Artifacts []Artifact `json:"artifacts,omitempty"`
}

// Evidence is the result of a proof that walle itself ran.
type Evidence struct {
	Check  string `json:"check"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// An Artifact is a file as it was when it passed a proof.
type Artifact struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// A Review is a person's word on a finished run. The run itself never changes.
type Review struct {
	At         time.Time  `json:"at"`
	Resolution Resolution `json:"resolution,omitempty"` // empty if it was only acknowledged
	Note       string     `json:"note,omitempty"`
}

// A Resolution is what a person found out about an uncertain run.
type Resolution string

// The resolutions. None of them runs the work again.
const (
	Completed Resolution = "completed"
	NotFired  Resolution = "not_fired"
	Abandoned Resolution = "cancel"
)

// A Process identifies one process for good, which a pid alone does not.
type Process struct {
	Boot  string `json:"boot,omitempty"`
	PID   int    `json:"pid"`
	Start uint64 `json:"start,omitempty"`
}

// ID names the run to people.
func (r Run) ID() string { return ID(r.Job, r.N) }

// ID names run n of a job.
func ID(job string, n int) string { return job + "." + strconv.Itoa(n) }

// ParseID is the inverse of ID.
func ParseID(id string) (job string, n int, ok bool) {
	job, number, _ := strings.Cut(id, ".")
	n, err := strconv.Atoi(number)
	return job, n, err == nil && n > 0
}

// Duration returns how long the run took, unless it is still going or was lost.
func (r Run) Duration() (took time.Duration, known bool) {
	return max(0, r.FinishedAt.Sub(r.StartedAt)), r.Status != Running && r.Stop != Lost
}

// Failure reports whether the run counts against the breaker.
func (r Run) Failure() bool { return r.Status == Failed || r.Status == NeedsYou }

// Completed returns the phases that are done.
func (o Outcome) Completed() []Phase {
	if n := len(o.Phases); n > 0 && !o.Phases[n-1].Done {
		return o.Phases[:n-1]
	}
	return o.Phases
}

// InPhase reports whether a phase had started and not finished.
func (o Outcome) InPhase() bool { return len(o.Completed()) < len(o.Phases) }

// Evidence returns the results of every proof that was run.
func (o Outcome) Evidence() []Evidence {
	var all []Evidence
	for _, p := range o.Phases {
		all = append(all, p.Evidence...)
	}
	return all
}

// Unproven counts the phases that ran with no proof.
func (o Outcome) Unproven() (n int) {
	for _, p := range o.Phases {
		if !p.Skipped && len(p.Evidence) == 0 {
			n++
		}
	}
	return n
}

// Summary says how the run ended.
func (o Outcome) Summary() string {
	if o.Error == "" {
		return "it succeeded"
	}
	return o.Error
}

// PhaseName is what people call the phase at index i, which may have no name of its own.
func PhaseName(name string, i int) string {
	if name == "" {
		return "phase " + strconv.Itoa(i+1)
	}
	return name
}
