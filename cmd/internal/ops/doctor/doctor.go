// Package doctor says what is wrong with a site and how to fix it, and makes a
// few bounded repairs when asked. Its findings hold names, counts and times only:
// never output, a message body or a credential.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

// A Status is how bad a finding is.
type Status string

// The statuses, from best to worst.
const (
	OK       Status = "ok"
	Warning  Status = "warning"
	NeedsYou Status = "needs_you"
	Error    Status = "error"
)

func (s Status) rank() int { return slices.Index([]Status{OK, Warning, NeedsYou, Error}, s) }

// Bad reports whether a person must act.
func (s Status) Bad() bool { return s.rank() >= NeedsYou.rank() }

// A Report is every check, and the worst of their statuses.
type Report struct {
	Status  Status   `json:"status"`
	Checks  []Check  `json:"checks"`
	Repairs []Repair `json:"repairs"`
}

// Add puts repairs in the report. One that failed makes it bad.
func (r *Report) Add(repairs []Repair) {
	for _, repair := range repairs {
		if r.Repairs = append(r.Repairs, repair); repair.Status.Bad() {
			r.Status = Error
		}
	}
}

// A Check is one finding.
type Check struct {
	ID     string  `json:"id"`
	Status Status  `json:"status"`
	Detail string  `json:"detail"`
	Fix    *string `json:"fix"`
}

func ok(detail string) Check { return Check{Status: OK, Detail: detail} }

func found(status Status, fix, format string, args ...any) Check {
	return Check{Status: status, Detail: fmt.Sprintf(format, args...), Fix: &fix}
}

// An exam is what the checks share, read once.
type exam struct {
	*site.Site
	version string
	now     time.Time
	tick    ledger.Tick
	alerts  view.Alerts
	jobs    []patient

	unreachable        error // why a fleet's state cannot be read
	fleet              *view.Fleet
	members, answering []view.Member
}

type patient struct {
	ledger.Subject
	job.Record
	unmet bool // a requirement is unmet here, whatever the last tick found
}

// Examine checks a site and changes nothing. With probe, it also runs each job's
// `requires.check`.
func Examine(ctx context.Context, s *site.Site, version string, probe bool) Report {
	e := &exam{Site: s, version: version, now: s.Clock.Now(), tick: s.LastTick(), unreachable: s.Reach()}
	checks := e.fleetChecks(probe)
	if e.unreachable == nil {
		checks = append(checks, e.stateChecks(ctx, probe)...)
	} else { // only those that need no job's record
		checks = append(checks, []namedCheck{{"version", e.sameVersion}, {"path", e.samePath}, {"recipes", e.recipes}, {"disk", e.disk}}...)
	}
	report := Report{Status: OK, Repairs: []Repair{}}
	for _, c := range checks {
		check := c.check()
		if check.ID = c.id; check.Status.rank() > report.Status.rank() {
			report.Status = check.Status
		}
		report.Checks = append(report.Checks, check)
	}
	return report
}

type namedCheck struct {
	id    string
	check func() Check
}

func (e *exam) stateChecks(ctx context.Context, probe bool) []namedCheck {
	e.alerts = view.AlertsOf(e.Site)
	reader, _ := e.Preloaded() // the invariants report what cannot be read
	subjects, _ := reader.Subjects()
	for _, subject := range subjects {
		if r, _, err := reader.Peek(subject); err == nil {
			e.jobs = append(e.jobs, patient{Subject: subject, Record: r})
		}
	}
	e.testRequirements(ctx, probe)
	return []namedCheck{
		{"ticks", e.ticks}, {"version", e.sameVersion}, {"update", e.update}, {"path", e.samePath}, {"recipes", e.recipes},
		{"overdue", e.overdue}, {"failing", e.failing}, {"exhausted", e.exhausted}, {"needs_setup", e.needsSetup},
		{"credentials", e.credentials}, {"lost_runs", e.lostRuns}, {"recovery", e.recovery}, {"inbox", e.inbox},
		{"providers", func() Check { return e.inspectProviders(ctx, probe) }}, {"routes", e.routes}, {"verifier", e.verifier},
		{"channels", e.channels}, {"outbox", e.outbox}, {"dead_letters", e.deadLetters},
		{"moved_state", e.movedState}, {"disk", e.disk}, {"quarantine", e.quarantine}, {"invariants", e.invariants},
	}
}

// those returns the names of the jobs with a recipe of which is holds.
func (e *exam) those(is func(patient) bool) []string {
	var names []string
	for _, p := range e.jobs {
		if p.Job != nil && is(p) {
			names = append(names, p.Subject.Name)
		}
	}
	return names
}

// some lists the first few of names.
func some(names []string) string {
	const few = 5
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
