package learned

import (
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/agent/rescue/pattern"
	"github.com/walle/walle/cmd/internal/model/job"
)

// A State says whether a learned rule is in use.
type State string

// The states.
const (
	Candidate State = "candidate" // not yet proven by a keystroke
	Active    State = "active"
	Failed    State = "failed"  // it did not pass its checks or its rerun
	Retired   State = "retired" // it was active
)

// Interrupted is why a rule was retired when a person stopped what it had approved.
const Interrupted = "you pressed Ctrl-C right after it approved"

// BarredFor is how long a rule that was Interrupted cannot be learned again.
const BarredFor = 30 * 24 * time.Hour

// A Standing is a rule's state, and how it came to it.
type Standing struct {
	State State     `json:"state"`
	Since time.Time `json:"since"`
	Why   string    `json:"why,omitempty"`
}

// Barred reports whether a person's objection to the rule still holds.
func (s Standing) Barred(now time.Time) bool {
	return s.State == Retired && s.Why == Interrupted && now.Before(s.Since.Add(BarredFor))
}

// A Parser is a rule that a model proposed for reading one CLI's prompt.
type Parser struct {
	ID          string       `json:"id"`
	Provider    string       `json:"provider"`
	Fingerprint string       `json:"fingerprint"` // of the miss that it was proposed for
	Rule        pattern.Rule `json:"rule"`
	Standing
}

func (p Parser) name() string             { return p.ID }
func (p Parser) worth() (bool, time.Time) { return p.State == Active || p.State == Retired, p.Since }

// ParserID is the same for the same proposal.
func ParserID(provider string, r pattern.Rule) string {
	return job.Digest(strings.Join([]string{provider, r.Opening, r.Command, r.Question, r.Yes}, "\x00"))
}

// A Stage is the step at which learning a rule went wrong.
type Stage string

// The stages.
const (
	Rescuing   Stage = "rescue"
	Proposal   Stage = "proposal"
	Validation Stage = "validation"
	Rerun      Stage = "rerun"
	Upkeep     Stage = "upkeep"
)

// A Warning tells of a rescue or a refinement that failed. It stays until a person
// dismisses it.
type Warning struct {
	ID       string    `json:"id"` // the fingerprint; from upkeep, the rule's id
	Provider string    `json:"provider,omitempty"`
	Stage    Stage     `json:"stage"`
	Rule     string    `json:"rule,omitempty"` // an id
	Message  string    `json:"message"`
	Count    int       `json:"count"`
	FirstAt  time.Time `json:"first_at"`
	LastAt   time.Time `json:"last_at"`
}

func (w Warning) name() string             { return w.ID }
func (w Warning) worth() (bool, time.Time) { return w.Stage != Rescuing, w.LastAt }

// Again returns next as a repeat of w, which may be the zero Warning.
func (w Warning) Again(next Warning, now time.Time) Warning {
	if next.Count, next.FirstAt, next.LastAt = w.Count+1, w.FirstAt, now; w.Count == 0 {
		next.FirstAt = now
	}
	return next
}
