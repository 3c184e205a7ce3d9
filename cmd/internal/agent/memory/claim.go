// Package memory keeps what repairs found out: claims about root causes, how far
// each is trusted, and the catalog of those that are. It must never offer a claim
// that only an agent vouches for. It does not know a job's secrets, so a caller
// masks what it proposes.
package memory

import (
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
)

// A State says who vouches for a claim.
type State string

// The states of a claim.
const (
	Proposed State = "proposed" // an agent said so
	Verified State = "verified" // walle saw the fix pass
	Attested State = "attested" // a person agrees
	Rejected State = "rejected" // a person disagrees
)

// Trusted reports whether a claim in this state may be passed on.
func (s State) Trusted() bool { return s == Verified || s == Attested }

// A Claim is one root cause.
type Claim struct {
	ID    string `json:"id"`
	State State  `json:"state"`

	Category   string `json:"category"`
	Context    string `json:"context,omitempty"`
	RootCause  string `json:"root_cause"`
	Prevention string `json:"prevention,omitempty"`
	Domain     string `json:"domain,omitempty"`

	// The failure that it explains.
	Project     string   `json:"project"` // the repository's path
	Job         string   `json:"job,omitempty"`
	Run         string   `json:"run,omitempty"`
	Fingerprint string   `json:"fingerprint,omitempty"`
	Tests       []string `json:"tests,omitempty"`
	Files       []string `json:"files,omitempty"` // from the top of the repository

	ProposedAt time.Time `json:"proposed_at"`
	VerifiedAt time.Time `json:"verified_at,omitzero"`
	ReviewedAt time.Time `json:"reviewed_at,omitzero"` // by a person
	Note       string    `json:"note,omitempty"`       // theirs

	Filing Filing `json:"filing,omitzero"`
}

// A Place is one of the two homes of the catalog.
type Place string

// The places.
const (
	File       Place = "file"
	Crystalium Place = "crystalium"
)

// A Filing says where a claim went. It is written before the claim goes there, and
// its Place changes only when the server has said that it did not take the claim.
type Filing struct {
	Place  Place     `json:"place"`
	At     time.Time `json:"at"`
	Sends  int       `json:"sends,omitempty"`
	Status string    `json:"status,omitempty"` // the server's, such as committed or pending; or unconfirmed
	ID     string    `json:"id,omitempty"`     // the server's
	Reason string    `json:"reason,omitempty"` // why the server does not have it, or may not
}

// unconfirmed is the Status of a claim that was sent, and may or may not have arrived.
const unconfirmed = "unconfirmed"

// Limits on one claim.
const (
	maxText  = 1000 // characters
	maxName  = 200  // characters
	maxNames = 20
)

// tidy puts each text on one bounded line, so that an agent's words can neither
// flood a later prompt nor pass for the structure around them.
func (c Claim) tidy() Claim {
	t := Claim{
		State:    Proposed,
		Category: line(c.Category, maxName), Domain: line(c.Domain, maxName),
		Context: line(c.Context, maxText), RootCause: line(c.RootCause, maxText), Prevention: line(c.Prevention, maxText),
		Project: c.Project, Job: c.Job, Run: c.Run,
		Fingerprint: line(c.Fingerprint, maxName), Tests: names(c.Tests), Files: names(c.Files),
	}
	t.ID = job.Digest(t.Project + "\x00" + t.Category + "\x00" + strings.ToLower(t.RootCause))
	return t
}

func line(text string, limit int) string {
	return words.Cut(words.Visible(words.Line(text, limit)), limit)
}

func names(all []string) []string {
	var kept []string
	for _, name := range all {
		if name = line(name, maxName); name != "" && len(kept) < maxNames && !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}
