package memory

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/evidence"
	"github.com/walle/walle/cmd/internal/engine/ledger"
)

const maxMatches = 5

// A Query describes a new failure.
type Query struct {
	Project, Category, Fingerprint string
	Tests, Files                   []string
}

// Matching returns the trusted claims that bear on a failure, best first. A
// claim that cannot be read does not hide the rest.
func Matching(l *ledger.Ledger, q Query) ([]Claim, error) {
	q.Fingerprint, q.Tests, q.Files = line(q.Fingerprint, maxName), names(q.Tests), names(q.Files)
	claims, err := mended(l)
	claims = slices.DeleteFunc(claims, func(c Claim) bool { return q.score(c) == 0 })
	slices.SortStableFunc(claims, func(a, b Claim) int { return cmp.Compare(q.score(b), q.score(a)) })
	return claims[:min(len(claims), maxMatches)], err
}

// score is 0 for no match. An error or a test matches across categories, since one
// fault is a TEST_ASSERTION at first and a REGRESSION when it comes back.
func (q Query) score(c Claim) int {
	sameError, sameTest := q.Fingerprint != "" && c.Fingerprint == q.Fingerprint, overlap(c.Tests, q.Tests)
	sameFile := overlap(c.Files, q.Files)
	sameDomain := slices.ContainsFunc(q.Files, func(file string) bool { return within(file, c.Domain) })
	sameCategory := kind(c.Category) == kind(q.Category)
	related := sameError || sameTest || sameCategory && (sameFile || sameDomain)
	if !related || !c.State.Trusted() || c.Project != q.Project {
		return 0
	}
	score := 0
	for _, sign := range []bool{sameError, sameTest, sameFile, sameDomain, sameCategory, c.State == Attested} {
		if score *= 2; sign { // each outweighs all that follow it
			score++
		}
	}
	return score
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

// within reports whether a domain names a file, with or without its extension, or folders on the way to it.
func within(file, domain string) bool {
	file, domain = strings.ToLower(path.Clean(file)), strings.ToLower(path.Join("/", domain))+"/"
	return strings.Contains("/"+file+"/", domain) || strings.Contains("/"+strings.TrimSuffix(file, path.Ext(file))+"/", domain)
}

// kind takes a regression for a failed test, since the two differ only in history.
func kind(category string) evidence.Category {
	if c := evidence.Category(category); c != evidence.Regression {
		return c
	}
	return evidence.TestAssertion
}
