package view

import (
	"errors"

	"github.com/walle/walle/cmd/internal/agent/memory"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// Memory is every claim, by state and newest first.
type Memory struct {
	Proposed []Claim `json:"proposed"`
	Verified []Claim `json:"verified"`
	Attested []Claim `json:"attested"`
	Rejected []Claim `json:"rejected"`
}

// A Claim is one root cause.
type Claim struct {
	ID         string       `json:"id"`
	State      memory.State `json:"state"`
	Category   string       `json:"category"`
	Context    *string      `json:"context"`
	RootCause  string       `json:"root_cause"`
	Prevention *string      `json:"prevention"`
	Domain     *string      `json:"domain"`
	Project    string       `json:"project"`
	Job        *string      `json:"job"`
	Run        *string      `json:"run"`
	Tests      []string     `json:"tests"`
	Files      []string     `json:"files"`
	ProposedAt Time         `json:"proposed_at"`
	VerifiedAt Time         `json:"verified_at"`
	ReviewedAt Time         `json:"reviewed_at"`
	Note       *string      `json:"note"`
	Catalog    *Filing      `json:"catalog"`
}

// A Filing is where in the catalog a claim is.
type Filing struct {
	Place  memory.Place `json:"place"`
	Path   *string      `json:"path"`
	Status *string      `json:"status"` // the server's, or unconfirmed
	ID     *string      `json:"id"`     // the server's
	Reason *string      `json:"reason"` // why the server does not have it, or may not
	At     Time         `json:"at"`
	Text   string       `json:"-"` // all that, for a person
}

// MemoryOf returns the claims that can be read, and an error for any that cannot.
func MemoryOf(s *site.Site) (Memory, error) {
	claims, err := memory.List(s.Ledger)
	by := map[memory.State][]Claim{}
	for _, c := range claims {
		by[c.State] = append(by[c.State], claimOf(s, c))
	}
	return Memory{List(by[memory.Proposed]), List(by[memory.Verified]), List(by[memory.Attested]), List(by[memory.Rejected])}, err
}

// ClaimOf finds a claim by the start of its id.
func ClaimOf(s *site.Site, id string) (Claim, error) {
	c, err := memory.Get(s.Ledger, id)
	if errors.Is(err, memory.ErrUnknown) {
		err = site.Missingf("%w\n  hint: `walle memory ls` lists the ids", err)
	}
	return claimOf(s, c), err
}

func claimOf(s *site.Site, c memory.Claim) Claim {
	return Claim{
		ID: c.ID, State: c.State, Category: c.Category,
		Context: Maybe(c.Context), RootCause: c.RootCause, Prevention: Maybe(c.Prevention), Domain: Maybe(c.Domain),
		Project: c.Project, Job: Maybe(c.Job), Run: Maybe(c.Run), Tests: List(c.Tests), Files: List(c.Files),
		ProposedAt: Time{c.ProposedAt}, VerifiedAt: Time{c.VerifiedAt}, ReviewedAt: Time{c.ReviewedAt}, Note: Maybe(c.Note),
		Catalog: filingOf(s, c),
	}
}

// filingOf knows that a rejected claim leaves the file, but not the server.
func filingOf(s *site.Site, c memory.Claim) *Filing {
	f, path := c.Filing, ""
	if f.Place == "" || f.Place == memory.File && !c.State.Trusted() {
		return nil
	}
	if f.Place == memory.File {
		path = memory.CatalogPath(s.Ledger, s.Set.Settings)
	}
	return &Filing{f.Place, Maybe(path), Maybe(f.Status), Maybe(f.ID), Maybe(f.Reason), Time{f.At}, f.Describe(path)}
}
