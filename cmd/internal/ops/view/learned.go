package view

import (
	"errors"
	"slices"

	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// Learned is all that the approval gate has learned, newest first.
type Learned struct {
	Rules   []LearnedRule `json:"rules"`
	Signals []Signal      `json:"signals"` // on their way to being rules
}

// A LearnedRule approves one exact call, or reads a prompt.
type LearnedRule struct {
	ID       string        `json:"id"`
	Kind     string        `json:"kind"` // approval, parser or fingerprint
	State    learned.State `json:"state"`
	Since    Time          `json:"since"`
	Why      *string       `json:"why"`
	Provider *string       `json:"provider"`
	Rule     string        `json:"rule"` // the rule, the parser's opening, or the fingerprint's command
	Parser   *ParserRule   `json:"parser"`
}

// A ParserRule is the expressions by which a prompt is read.
type ParserRule struct {
	Opening  string  `json:"opening"`
	Command  string  `json:"command"`
	Question *string `json:"question"`
	Yes      string  `json:"yes"`
}

// A Signal is a call that a person has approved by hand.
type Signal struct {
	ID        string `json:"id"`
	Tool      string `json:"tool"`
	Input     string `json:"input"`
	Approvals int    `json:"approvals"`
	Needed    int    `json:"needed"`
}

// LearnedOf returns the rules that can be read, and an error for any that cannot.
func LearnedOf(s *site.Site) (Learned, error) {
	v := Learned{Rules: []LearnedRule{}, Signals: []Signal{}}
	approvals, approvalsErr := warden.Learned(s.Ledger)
	for _, r := range approvals {
		rule := LearnedRule{ID: r.ID, Kind: "approval", State: learned.Active, Since: Time{r.LearnedAt}, Why: Maybe(r.Evidence), Rule: r.Rule}
		if !r.Active() {
			rule.State, rule.Since, rule.Why = learned.Retired, Time{r.RetiredAt}, Maybe(r.Why)
		}
		v.Rules = append(v.Rules, rule)
	}
	parsers, parsersErr := learned.Parsers(s.Ledger).All()
	for _, p := range parsers {
		parser := &ParserRule{p.Rule.Opening, p.Rule.Command, Maybe(p.Rule.Question), p.Rule.Yes}
		v.Rules = append(v.Rules, LearnedRule{p.ID, "parser", p.State, Time{p.Since}, Maybe(p.Why), &p.Provider, p.Rule.Opening, parser})
	}
	rescues, rescuesErr := learned.Rescues(s.Ledger).All()
	for _, r := range rescues {
		if p := r.Promotion; p.State != "" {
			v.Rules = append(v.Rules, LearnedRule{r.Fingerprint, "fingerprint", p.State, Time{p.Since}, Maybe(p.Why), &r.Provider, r.Command, nil})
		}
	}
	slices.SortStableFunc(v.Rules, func(a, b LearnedRule) int { return b.Since.Compare(a.Since.Time) })
	signals, signalsErr := learned.Signals(s.Ledger).All()
	for _, signal := range signals {
		if n := signal.Recent(s.Clock.Now()); n > 0 {
			v.Signals = append(v.Signals, Signal{signal.ID, signal.Tool, signal.Input, n, learned.Threshold})
		}
	}
	return v, errors.Join(approvalsErr, parsersErr, rescuesErr, signalsErr)
}

// Rescues is the prompts that the shipped parsers missed, the latest first.
type Rescues struct {
	Rescues []Rescue `json:"rescues"`
}

// A Rescue is the history of one fingerprint.
type Rescue struct {
	Fingerprint         string             `json:"fingerprint"`
	Provider            string             `json:"provider"`
	Reason              string             `json:"reason"`
	Command             *string            `json:"command"`
	Outcome             learned.Outcome    `json:"outcome"`
	Diagnosis           *learned.Diagnosis `json:"diagnosis"`
	Seen                int                `json:"seen"`
	Attempts            int                `json:"attempts"`
	Successes           int                `json:"successes"`
	Failures            int                `json:"failures"`
	ConsecutiveFailures int                `json:"consecutive_failures"`
	CooldownUntil       Time               `json:"cooldown_until"`
	Suppressed          bool               `json:"suppressed"`
	Promoted            bool               `json:"promoted"`
	FirstAt             Time               `json:"first_at"`
	LastAt              Time               `json:"last_at"`
	WarnedAt            Time               `json:"warned_at"`
	Tail                []string           `json:"tail"`
}

// RescuesOf returns the records that can be read, and an error for any that cannot.
func RescuesOf(s *site.Site) (Rescues, error) {
	all, err := learned.Rescues(s.Ledger).All()
	v, now := Rescues{Rescues: []Rescue{}}, s.Clock.Now()
	for _, r := range all {
		rescue := Rescue{
			Fingerprint: r.Fingerprint, Provider: r.Provider, Reason: r.Reason, Command: Maybe(r.Command),
			Outcome: r.Outcome, Diagnosis: Maybe(r.Diagnosis),
			Seen: r.Seen, Attempts: r.Attempts, Successes: r.Successes, Failures: r.Failures, ConsecutiveFailures: r.Breaker.Failures,
			Suppressed: r.Suppressed(now), Promoted: r.Promotion.State == learned.Active,
			FirstAt: Time{r.FirstAt}, LastAt: Time{r.LastAt}, WarnedAt: Time{r.WarnedAt}, Tail: append([]string{}, r.Tail...),
		}
		if r.Breaker.Until.After(now) {
			rescue.CooldownUntil = Time{r.Breaker.Until}
		}
		v.Rescues = append(v.Rescues, rescue)
	}
	slices.SortStableFunc(v.Rescues, func(a, b Rescue) int { return b.LastAt.Compare(a.LastAt.Time) })
	return v, err
}

// GateWarnings is the rescues and refinements that failed, the latest first.
type GateWarnings struct {
	Warnings []GateWarning `json:"warnings"`
}

// A GateWarning stays until it is dismissed.
type GateWarning struct {
	ID       string        `json:"id"`
	Stage    learned.Stage `json:"stage"`
	Provider *string       `json:"provider"`
	Rule     *string       `json:"rule"` // a learned rule's id
	Message  string        `json:"message"`
	Count    int           `json:"count"`
	FirstAt  Time          `json:"first_at"`
	LastAt   Time          `json:"last_at"`
}

// GateWarningsOf returns the warnings that can be read, and an error for any that cannot.
func GateWarningsOf(s *site.Site) (GateWarnings, error) {
	all, err := learned.Warnings(s.Ledger).All()
	v := GateWarnings{Warnings: []GateWarning{}}
	for _, w := range all {
		v.Warnings = append(v.Warnings, GateWarning{w.ID, w.Stage, Maybe(w.Provider), Maybe(w.Rule), w.Message, w.Count, Time{w.FirstAt}, Time{w.LastAt}})
	}
	slices.SortStableFunc(v.Warnings, func(a, b GateWarning) int { return b.LastAt.Compare(a.LastAt.Time) })
	return v, err
}
