package view

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// Runs is history, newest first.
type Runs struct {
	Runs       []Run    `json:"runs"`
	Unreadable []string `json:"unreadable"` // each names a record and says why
	More       bool     `json:"more"`       // the limit left some out
}

// A Run is one run, finished or not.
type Run struct {
	ID          string     `json:"id"`
	Job         string     `json:"job"`
	Slot        Time       `json:"slot"`
	MissedSlots int        `json:"missed_slots"`
	Event       *string    `json:"event"` // the id of what triggered it
	From        *string    `json:"from"`  // the run that it went on from
	Reason      run.Reason `json:"reason"`
	Status      run.Status `json:"status"`
	StopReason  *run.Stop  `json:"stop_reason"`
	ExitCode    *int       `json:"exit_code"`
	Error       *string    `json:"error"`
	StartedAt   Time       `json:"started_at"`
	FinishedAt  Time       `json:"finished_at"`
	DurationMS  *int64     `json:"duration_ms"`
	KeeperPID   *int       `json:"keeper_pid"`
	Host        *string    `json:"host"` // null for a run outside a fleet
	Workspace   *string    `json:"workspace"`
	Phases      []Phase    `json:"phases"`
	ModelsTried []string   `json:"models_tried"`
	Attempts    []Attempt  `json:"attempts"`
	Answer      *string    `json:"answer"`  // the model's last words
	Changes     []string   `json:"changes"` // to its workspace, for a run with prompts
	Repairs     []Repair   `json:"repairs"`
	Usage       Usage      `json:"usage"`
	Review      *Review    `json:"review"`
	Summary     Summary    `json:"summary"`
}

// A Phase is a step that a run reached.
type Phase struct {
	Name   string `json:"name"`
	Status string `json:"status"` // completed, skipped or unfinished
}

// Usage is what a run consumed of a model. A command reports none of it.
type Usage struct {
	Tokens       *int64   `json:"tokens"`
	CachedTokens *int64   `json:"cached_tokens"`
	CostUSD      *float64 `json:"cost_usd"`
	Actions      *int     `json:"actions"`
	Turns        *int     `json:"turns"`
	Incomplete   bool     `json:"incomplete"` // it may have used more than this
}

// String gives the figures, with ? for those that are unknown.
func (u Usage) String() string {
	if u == (Usage{Incomplete: u.Incomplete}) {
		return "an unknown amount"
	}
	var known, unknown []string
	add := func(name string, reported bool, text string) {
		if reported {
			known = append(known, text)
		} else {
			unknown = append(unknown, name)
		}
	}
	tokens := words.Count(int(Or(u.Tokens)), "token")
	if Or(u.CachedTokens) > 0 {
		tokens += fmt.Sprintf(" (and %d cached)", *u.CachedTokens)
	}
	add("tokens", u.Tokens != nil, tokens)
	add("cost", u.CostUSD != nil, fmt.Sprintf("$%.4f", Or(u.CostUSD)))
	add("actions", u.Actions != nil, words.Count(Or(u.Actions), "action"))
	add("turns", u.Turns != nil, words.Count(Or(u.Turns), "turn"))
	text := strings.Join(known, ", ")
	if len(unknown) > 0 {
		text += " (unknown: " + strings.Join(unknown, ", ") + ")"
	}
	if u.Incomplete {
		return "at least " + text
	}
	return text
}

// A Review is a person's word on a run.
type Review struct {
	At         Time            `json:"at"`
	Resolution *run.Resolution `json:"resolution"`
	Note       *string         `json:"note"`
}

// RunsOf returns up to limit runs of the named jobs, or of all. A limit of 0 is none.
func RunsOf(s *site.Site, names []string, limit int) (Runs, error) {
	v := Runs{Runs: []Run{}, Unreadable: []string{}}
	var parts []ledger.Part
	if limit == 0 {
		parts = append(parts, ledger.Histories)
	}
	s, subjects, err := survey(s, names, parts...)
	several := len(subjects) > 1
	if s.Fleet != nil && limit > 0 && len(names) == 0 {
		subjects, v.More = latestToStart(s, subjects, limit)
	}
	var all []run.Run
	for _, subject := range subjects {
		all = append(all, v.read(s, subject, limit)...)
	}
	// One job's runs go by number, which a clock jump cannot disturb.
	if several {
		slices.SortStableFunc(all, func(a, b run.Run) int { return b.StartedAt.Compare(a.StartedAt) })
	}
	if limit > 0 && len(all) > limit {
		all, v.More = all[:limit], true
	}
	for _, r := range all {
		v.Runs = append(v.Runs, RunOf(s.Ledger, r))
	}
	return v, err
}

// latestToStart keeps the n jobs among which the latest n runs must be, and reports whether it left any runs out.
func latestToStart(s *site.Site, subjects []ledger.Subject, n int) (_ []ledger.Subject, more bool) {
	started := map[string]time.Time{}
	for _, subject := range subjects {
		if r, _ := s.Record(subject.Name); r.Live != nil { // status shows a record that cannot be read
			started[subject.Name] = r.Live.StartedAt
		} else if len(r.Recent) > 0 {
			started[subject.Name] = r.Last().StartedAt
		}
	}
	slices.SortStableFunc(subjects, func(a, b ledger.Subject) int { return started[b.Name].Compare(started[a.Name]) })
	return subjects[:min(n, len(started))], len(started) > n
}

// read returns a job's runs, newest first. Its record has the latest, even if history lacks them.
func (v *Runs) read(s *site.Site, subject ledger.Subject, limit int) []run.Run {
	note := func(err error) {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			v.Unreadable = append(v.Unreadable, err.Error())
		}
	}
	record, err := s.Record(subject.Name)
	note(err)
	if err != nil {
		record = job.Record{Name: subject.Name}
	}
	numbers, err := s.RunNumbers(subject.Name)
	note(err)
	for n := max(1, record.LastRun-min(job.RecentRuns, s.Set.Settings.Retention.Runs)+1); n <= record.LastRun; n++ {
		numbers = append(numbers, n)
	}
	slices.SortFunc(numbers, func(a, b int) int { return cmp.Compare(b, a) })
	if numbers = slices.Compact(numbers); limit > 0 && len(numbers) > limit {
		numbers, v.More = numbers[:limit], true
	}
	var runs []run.Run
	for _, n := range numbers {
		r, err := s.Result(subject.Name, n)
		if note(err); err != nil {
			r, err = s.Run(record, n)
		}
		if err == nil {
			runs = append(runs, r)
		}
	}
	return runs
}

// RunOf returns the view of a run.
func RunOf(l *ledger.Ledger, r run.Run) Run {
	v := Run{
		ID: r.ID(), Job: r.Job, Slot: Time{r.Slot}, MissedSlots: r.Missed, Reason: r.Reason, Status: r.Status,
		StopReason: Maybe(r.Stop), ExitCode: r.ExitCode, Error: Maybe(r.Error), StartedAt: Time{r.StartedAt},
		FinishedAt: Time{r.FinishedAt}, KeeperPID: Maybe(r.Keeper.PID), Host: Maybe(r.Host), Workspace: Maybe(r.Workspace),
		Phases: []Phase{}, ModelsTried: r.Agent.Tried(), Attempts: attemptsOf(r.Agent), Usage: Usage(r.Agent.Usage()),
		Answer: Maybe(Or(r.Agent).Answer), Changes: List(Or(r.Agent).Changes), Repairs: repairsOf(r),
	}
	if r.Trigger != nil {
		v.Event = &r.Trigger.ID
	}
	if r.From > 0 {
		v.From = Maybe(run.ID(r.Job, r.From))
	}
	if took, known := r.Duration(); known {
		v.DurationMS = new(took.Milliseconds())
	}
	for i, p := range r.Phases {
		v.Phases = append(v.Phases, Phase{run.PhaseName(p.Name, i), phaseStatus(p)})
	}
	if review, err := l.Review(r.Job, r.N); err == nil {
		v.Review = &Review{Time{review.At}, Maybe(review.Resolution), Maybe(review.Note)}
	}
	v.Summary.Completion = completion(r, v.Review)
	return v
}

func phaseStatus(p run.Phase) string {
	switch {
	case p.Skipped:
		return "skipped"
	case p.Done:
		return "completed"
	}
	return "unfinished"
}

// Ended is what came of a cancellation: the run that it ended, or none if it only dropped waiting work.
func Ended(s *site.Site, r *run.Run) Runs {
	v := Runs{Runs: []Run{}, Unreadable: []string{}}
	if r != nil {
		v.Runs = append(v.Runs, RunOf(s.Ledger, *r))
	}
	return v
}
