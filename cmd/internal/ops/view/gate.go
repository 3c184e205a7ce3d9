package view

import (
	"math"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/internal/toolrule"
)

// A Ruling is a decision of the gate, with its grounds.
type Ruling struct {
	Decision gate.Verdict `json:"decision"`
	Stage    gate.Stage   `json:"stage"`
	Rule     *string      `json:"rule"`
	Risk     gate.Risk    `json:"risk"`
	Reason   string       `json:"reason"`
}

func rulingOf(d gate.Decision) Ruling {
	return Ruling{d.Decision, d.Stage, Maybe(d.Rule), d.Risk, d.Reason}
}

// A GateCheck is what the gate would make of a call.
type GateCheck struct {
	Ruling
	AsksVerifier    bool    `json:"asks_verifier"`    // and so the call could still be vetoed
	VerifierProblem *string `json:"verifier_problem"` // why it cannot be asked
	Policy          *string `json:"policy"`           // its file
}

// GateCheckOf judges a call without running anything, the verifier included.
func GateCheckOf(s *site.Site, call hook.Call) (GateCheck, error) {
	if err := validPolicy(s); err != nil {
		return GateCheck{}, err
	}
	if hint := toolrule.Mistyped(call.Tool); hint != "" {
		return GateCheck{}, site.Usagef("there is no tool named %q\n  hint: %s", call.Tool, hint)
	}
	w := warden.New(s.Ledger, s.Set.Dir, s.Set.Policy, s.Set.Settings)
	d, verified := w.Explain(warden.Question{Call: call})
	return GateCheck{rulingOf(d), verified, Maybe(w.VerifierProblem()), Maybe(s.Set.Policy.File)}, nil
}

func validPolicy(s *site.Site) error {
	if problems := s.Set.Policy.Problems; len(problems) > 0 {
		return site.Usagef("the Policy is invalid, so the gate approves nothing:\n%s", job.Describe(problems))
	}
	return nil
}

// A GateLog is part of the audit trail, newest first.
type GateLog struct {
	Entries []GateEntry `json:"entries"`
	More    bool        `json:"more"` // older entries match too
}

// A GateEntry is one decision that was made.
type GateEntry struct {
	At       Time    `json:"at"`
	Source   string  `json:"source"`
	Provider *string `json:"provider"`
	Job      *string `json:"job"`
	Run      *string `json:"run"`
	Session  *string `json:"session"`
	Tool     string  `json:"tool"`
	Input    string  `json:"input"`
	Dir      *string `json:"dir"`
	Ruling
}

// A GateFilter picks from the audit trail. A zero field matches all.
type GateFilter struct {
	JobOrRun, Source string
	Decision         gate.Verdict
	Since            time.Time
	Limit            int
}

func (f GateFilter) check() error {
	switch {
	case !slices.Contains([]gate.Verdict{"", gate.Approve, gate.Escalate}, f.Decision):
		return site.Usagef("there is no decision %q\n  hint: give approve or escalate", f.Decision)
	case !slices.Contains([]string{"", warden.FromJob, warden.FromHook, warden.FromShadow, warden.FromRescue}, f.Source):
		return site.Usagef("there is no source %q\n  hint: give job, hook, shadow or rescue", f.Source)
	}
	return nil
}

func (f GateFilter) matches(e warden.Entry) bool {
	return slices.Contains([]string{"", e.Job, e.Run}, f.JobOrRun) && (f.Source == "" || f.Source == e.Source) &&
		(f.Decision == "" || f.Decision == e.Decision.Decision) && !e.At.Before(f.Since)
}

// GateLogOf returns the latest decisions that match.
func GateLogOf(s *site.Site, f GateFilter) (GateLog, error) {
	if err := f.check(); err != nil {
		return GateLog{}, err
	}
	if f.Limit <= 0 || f.Limit > math.MaxInt32 {
		f.Limit = math.MaxInt32
	}
	entries, err := warden.Trail(s.Ledger, f.Limit+1, f.matches)
	v := GateLog{Entries: []GateEntry{}, More: len(entries) > f.Limit}
	for _, e := range entries[:min(len(entries), f.Limit)] {
		v.Entries = append(v.Entries, GateEntry{
			Time{e.At}, e.Source, Maybe(e.Provider), Maybe(e.Job), Maybe(e.Run), Maybe(e.Session), e.Tool, e.Input, Maybe(e.Dir), rulingOf(e.Decision),
		})
	}
	return v, err
}

// A Blocklist is the calls that always wait for a person, as the Policy has edited it.
type Blocklist struct {
	Entries []BlocklistEntry `json:"entries"`
	Added   []string         `json:"added"` // the Policy's own rules
}

// A BlocklistEntry is one built-in kind of call.
type BlocklistEntry struct {
	gate.Entry
	On bool `json:"on"`
}

// BlocklistOf returns the blocklist in force.
func BlocklistOf(s *site.Site) (Blocklist, error) {
	v := Blocklist{Added: List(s.Set.Policy.Block)}
	for _, e := range gate.Blocklist() {
		v.Entries = append(v.Entries, BlocklistEntry{e, !slices.Contains(s.Set.Policy.Unblock, e.ID)})
	}
	return v, validPolicy(s)
}
