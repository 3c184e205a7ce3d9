package learned

import (
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/state/breaker"
)

// Fingerprint names one way of missing one command. Only the spaces between words
// are normalised, as they depend on the terminal's width.
func Fingerprint(provider, command, reason string) string {
	return job.Digest(provider + "\x00" + strings.Join(strings.Fields(command), " ") + "\x00" + reason)
}

// An Outcome is what came of a miss.
type Outcome string

// The outcomes.
const (
	Trying     Outcome = "trying"
	Approved   Outcome = "approved"
	Escalated  Outcome = "escalated"   // the policy left it to a person
	Declined   Outcome = "declined"    // the model said that it is not live
	NoAnswer   Outcome = "no_answer"   // the model could not be asked, or made no sense
	NotLive    Outcome = "not_live"    // it only looks like a prompt
	Unparsed   Outcome = "unparsed"    // no command could be read
	StillThere Outcome = "still_there" // the keystroke did nothing
	Stale      Outcome = "stale"
	UserTyping Outcome = "user_typing"
	CoolingOff Outcome = "cooldown"
	Suppressed Outcome = "suppressed"
)

// failed reports whether o counts towards suppression.
func (o Outcome) failed() bool {
	return o == Declined || o == NoAnswer || o == Unparsed || o == StillThere
}

// Waits reports whether o may have left an agent waiting, with no escalation to say so.
func (o Outcome) Waits() bool {
	return o.failed() && o != Declined || o == CoolingOff || o == Suppressed
}

// A Diagnosis says why the normal path missed a prompt.
type Diagnosis string

// The diagnoses.
const (
	StructuralGateMiss Diagnosis = "structural_gate_miss"
	ParserBug          Diagnosis = "parser_bug"
	Race               Diagnosis = "race"
	NewProviderPattern Diagnosis = "new_provider_pattern"
)

// Diagnose goes by facts alone: whether walle ships a parser for the CLI, and what
// came of the miss.
func Diagnose(knownProvider bool, o Outcome) Diagnosis {
	switch {
	case knownProvider:
		return StructuralGateMiss
	case o == Approved:
		return NewProviderPattern
	case o == Stale:
		return Race
	case o == Unparsed:
		return ParserBug
	}
	return ""
}

// warnEvery is the least time between two warnings about one fingerprint.
const warnEvery = time.Hour

// A Rescue is the history of one fingerprint. Its text is redacted.
type Rescue struct {
	Fingerprint string   `json:"fingerprint"`
	Provider    string   `json:"provider"`
	Reason      string   `json:"reason"` // the gate that rejected it
	Command     string   `json:"command,omitempty"`
	Tail        []string `json:"tail"`

	Seen      int       `json:"seen"`
	Attempts  int       `json:"attempts"`
	Successes int       `json:"successes"`
	Failures  int       `json:"failures"`
	Outcome   Outcome   `json:"outcome"`
	Diagnosis Diagnosis `json:"diagnosis,omitempty"`

	Breaker   breaker.Breaker `json:"breaker,omitzero"`
	Promotion Standing        `json:"promotion,omitzero"`
	FirstAt   time.Time       `json:"first_at"`
	LastAt    time.Time       `json:"last_at"`
	WarnedAt  time.Time       `json:"warned_at,omitzero"`
}

func (r Rescue) name() string             { return r.Fingerprint }
func (r Rescue) worth() (bool, time.Time) { return r.Promotion.State != "", r.LastAt }

func (r Rescue) policy() breaker.Policy {
	return breaker.Policy{
		Failures: 3, Backoff: []time.Duration{time.Minute, 10 * time.Minute}, KeepProbing: 24 * time.Hour, Seed: r.Fingerprint,
	}
}

// Sighted returns the record after one more miss.
func (r Rescue) Sighted(now time.Time) Rescue {
	if job.ClockWentBack(r.LastAt, now) {
		r.Breaker, r.WarnedAt = r.Breaker.Rewound(r.LastAt, now), time.Time{}
	}
	if r.Seen++; r.FirstAt.IsZero() {
		r.FirstAt = now
	}
	r.LastAt = now
	return r
}

// Suppressed reports whether repeated failures, or a person's Ctrl-C, rule out an attempt.
func (r Rescue) Suppressed(now time.Time) bool {
	return r.Promotion.Barred(now) || r.Breaker.Open() && !r.Breaker.Ready(now)
}

// Claimed returns the record with an attempt under way, or with the reason why
// there may be none. The attempt counts as a failure until it is Settled, so that
// neither a crash nor a second session can repeat it.
func (r Rescue) Claimed(now time.Time) Rescue {
	switch {
	case r.Suppressed(now):
		r.Outcome = Suppressed
	case !r.Breaker.Ready(now):
		r.Outcome = CoolingOff
	default:
		r.Outcome, r.Breaker = Trying, r.Breaker.Failed(r.policy(), now)
		r.Attempts++
	}
	return r
}

// Settled returns the record after the claimed attempt. An attempt that proved
// nothing puts back the breaker as it was before the claim.
func (r Rescue) Settled(o Outcome, before breaker.Breaker, now time.Time) Rescue {
	switch r.Outcome = o; {
	case o == Approved:
		r.Breaker = before.Succeeded(now)
		r.Successes++
	case o.failed():
		r.Failures++
	default:
		r.Breaker = before
	}
	return r
}

// Promoted returns the record as a rule for its own fingerprint, if it has earned that.
func (r Rescue) Promoted(now time.Time) Rescue {
	if r.Outcome == Approved && r.Diagnosis == NewProviderPattern && !r.Promotion.Barred(now) {
		r.Promotion = Standing{State: Active, Since: now}
	}
	return r
}

// Warned reports whether a person should be told now, and notes it if so.
func (r Rescue) Warned(now time.Time) (Rescue, bool) {
	if !r.Outcome.Waits() || now.Before(r.WarnedAt.Add(warnEvery)) {
		return r, false
	}
	r.WarnedAt = now
	return r, true
}
