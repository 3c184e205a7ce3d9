package run

import "slices"

// A Repair is the record of a fix phase. It is part of the run's progress, so a
// run that takes over a lost one goes on counting where that one stopped.
type Repair struct {
	Phase  int     `json:"phase"` // from 0
	Base   string  `json:"base"`  // the commit that the diff starts from
	Tracks []Track `json:"tracks,omitempty"`
	Result Result  `json:"result,omitempty"` // empty until it has come to an end
	Branch string  `json:"branch,omitempty"` // empty if nothing was changed
	Diff   string  `json:"diff,omitempty"`   // paths of files
	Report string  `json:"report,omitempty"`
}

// Merge names the track that joins the others.
const Merge = "merge"

// A Track is one check on its way to passing. A fix with no tracks has one, unnamed.
type Track struct {
	Name     string    `json:"name,omitempty"`
	Start    string    `json:"start"` // commits
	Head     string    `json:"head"`
	Failures []Failure `json:"failures,omitempty"`
	Fixes    []Fix     `json:"fixes,omitempty"`
	Result   Result    `json:"result,omitempty"`
	Cause    Cause     `json:"cause,omitempty"`  // why it is blocked
	Detail   string    `json:"detail,omitempty"` // the same, in words
	Branch   string    `json:"branch,omitempty"`
}

// A Failure is a check that failed on a commit, and again on a plain rerun.
type Failure struct {
	Commit      string   `json:"commit"`
	Category    string   `json:"category,omitempty"` // empty if there was no evidence
	Fingerprint string   `json:"fingerprint,omitempty"`
	Error       string   `json:"error"`
	Tests       []string `json:"tests,omitempty"`
	Places      []string `json:"places,omitempty"`
}

// A Fix is one attempt at a failure. It is on record before it starts.
type Fix struct {
	Failure    int        `json:"failure"`          // an index into the track's
	Ended      bool       `json:"ended,omitempty"`  // it was not cut off
	Commit     string     `json:"commit,omitempty"` // empty unless its change was kept
	Change     string     `json:"change,omitempty"` // a digest of the lines, wherever they are
	Files      []string   `json:"files,omitempty"`
	Hypothesis Hypothesis `json:"hypothesis,omitzero"`
	Claim      string     `json:"claim,omitempty"` // the id of its root cause in memory
}

// A Hypothesis is what a fixer says of its change.
type Hypothesis struct {
	What       string `json:"what,omitempty"`
	Where      string `json:"where,omitempty"`
	Why        string `json:"why,omitempty"`
	Confidence string `json:"confidence,omitempty"` // HIGH, MED or LOW
	Risk       string `json:"risk,omitempty"`
	Prevention string `json:"prevention,omitempty"`
}

// A Result is how a repair or a track ended.
type Result string

// The results.
const (
	Passed  Result = "passed" // there was nothing to fix
	Fixed   Result = "fixed"
	Flaky   Result = "flaky"
	Blocked Result = "blocked"
)

// Good reports whether the check is known to pass.
func (r Result) Good() bool { return r == Passed || r == Fixed }

// A Cause is the rule that blocked a track.
type Cause string

// The causes.
const (
	NoEvidence    Cause = "no_evidence"
	Environment   Cause = "environment"
	LowConfidence Cause = "low_confidence"
	ThirdFailure  Cause = "third_failure"
	MaxAttempts   Cause = "max_attempts"
	OverBudget    Cause = "over_budget"

	OutOfScope Cause = "out_of_scope"
	TooLarge   Cause = "too_large"
	Protected  Cause = "protected"

	NoChange    Cause = "no_change"
	SameError   Cause = "same_error"
	SameChange  Cause = "same_change"
	Undo        Cause = "undo"
	Alternating Cause = "alternating"
)

// Clone returns a copy that later work on the track leaves alone.
func (t Track) Clone() Track {
	t.Failures, t.Fixes = slices.Clone(t.Failures), slices.Clone(t.Fixes)
	return t
}

// Repair returns the record of a phase's repair, which is empty if it has not begun.
func (o Outcome) Repair(phase int) Repair {
	if i := slices.IndexFunc(o.Repairs, func(r Repair) bool { return r.Phase == phase }); i >= 0 {
		return o.Repairs[i]
	}
	return Repair{Phase: phase}
}

// WithRepair returns repairs with r in place of that phase's earlier record.
func WithRepair(repairs []Repair, r Repair) []Repair {
	return append(slices.DeleteFunc(slices.Clone(repairs), func(old Repair) bool { return old.Phase == r.Phase }), r)
}
