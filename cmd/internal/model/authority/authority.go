// Package authority says what a job is allowed to do, as a list of terms that a
// person accepts, and finds what has changed since. It touches no disk or clock.
package authority

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Term is one thing that a person agrees to. A key that a recipe does not set
// has no term, so that new keys leave old acceptances standing.
type Term struct {
	Section string   `json:"section"`
	Name    string   `json:"name"`
	Shown   string   `json:"shown"`           // with secrets masked
	Digest  string   `json:"digest"`          // of the true value
	Limit   *float64 `json:"limit,omitempty"` // set on a ceiling, which may be lowered freely
}

// An Acceptance is the terms that a person last agreed to.
type Acceptance struct {
	At     time.Time `json:"at"`
	Digest string    `json:"digest"`
	Terms  []Term    `json:"terms"`
}

// A Change is a term that differs from the accepted one. An empty side means not set.
type Change struct {
	Section string `json:"section"`
	Name    string `json:"name"`
	Was     string `json:"was"`
	Now     string `json:"now"`
}

// Accept freezes terms.
func Accept(terms []Term, now time.Time) Acceptance {
	var all strings.Builder
	for _, t := range terms {
		fmt.Fprintf(&all, "%q %s\n", t.Name, t.Digest)
	}
	return Acceptance{At: now, Digest: sum(all.String()), Terms: terms}
}

// Changes returns how terms go beyond or differ from what was accepted.
func (a Acceptance) Changes(terms []Term) []Change {
	var changes []Change
	for _, now := range terms {
		was := find(a.Terms, now.Name)
		lowered := was.Limit != nil && now.Limit != nil && *now.Limit <= *was.Limit
		if was.Digest != now.Digest && !lowered {
			changes = append(changes, Change{now.Section, now.Name, was.Shown, now.Shown})
		}
	}
	for _, was := range a.Terms {
		if find(terms, was.Name).Name == "" {
			changes = append(changes, Change{was.Section, was.Name, was.Shown, ""})
		}
	}
	return changes
}

// NotAccepted is the objection to a job that has never been accepted.
const NotAccepted = "it has not been accepted yet"

// Objection says why a job with these terms may not run, or "" if it may.
func (a Acceptance) Objection(terms []Term) string {
	if a.Digest == "" {
		return NotAccepted
	}
	return objection(a.Changes(terms))
}

// Objections is Objection in two parts: what any host with the same recipe folder would
// find, and what comes of this host's files outside that folder.
func (a Acceptance) Objections(terms []Term) (common, own string) {
	if a.Digest == "" {
		return a.Objection(terms), ""
	}
	var inside, outside []Change
	for _, c := range a.Changes(terms) {
		if c.Section == "files" && strings.IndexAny(c.Name, "/~") == 0 {
			outside = append(outside, c)
		} else {
			inside = append(inside, c)
		}
	}
	return objection(inside), objection(outside)
}

func objection(changes []Change) string {
	if len(changes) == 0 {
		return ""
	}
	var names []string
	for _, c := range changes {
		names = append(names, c.Name)
	}
	return "changed since it was accepted: " + strings.Join(names, ", ")
}

func find(terms []Term, name string) Term {
	if i := slices.IndexFunc(terms, func(t Term) bool { return t.Name == name }); i >= 0 {
		return terms[i]
	}
	return Term{}
}

func sum(text string) string {
	s := sha256.Sum256([]byte(text))
	return hex.EncodeToString(s[:])
}
