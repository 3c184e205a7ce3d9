package memory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/state"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func contains(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %q, want it to hold %q", got, want)
	}
}

func newLedger(t *testing.T) *ledger.Ledger { return ledger.Open(t.TempDir(), 0) }

func claim(cause string) Claim {
	return Claim{Project: "/src/shop", Category: "TEST_ASSERTION", RootCause: cause, Context: "go test", Prevention: "Count in cents.", Domain: "cart", Run: "fix.1"}
}

// add takes a claim to a state the way that walle would, and returns its id.
func add(l *ledger.Ledger, c Claim, to State) string {
	id := must(Propose(l, c)).ID
	switch to {
	case Verified:
		must(0, Verify(l, id))
	case Attested:
		must(0, Attest(l, id, ""))
	case Rejected:
		must(0, Reject(l, id, ""))
	}
	return id
}

func TestOnlyAPersonOverrulesAPerson(t *testing.T) {
	for from, verified := range map[State]State{Proposed: Verified, Verified: Verified, Attested: Attested, Rejected: Rejected} {
		l := newLedger(t)
		id := add(l, claim("Floats"), from)
		before := must(Get(l, id))
		again := claim("Floats")
		again.State = Attested
		equal(t, must(Propose(l, again)), before)
		equal(t, len(must(List(l))), 1)

		must(0, Verify(l, id))
		equal(t, must(Get(l, id)).State, verified)
		must(0, Reject(l, id, "no"))
		equal(t, must(Get(l, id)).Note, "no")
		must(0, Attest(l, id, ""))
		equal(t, must(Get(l, id)).State, Attested)
		equal(t, must(Get(l, id)).Note, "")
	}
}

func TestAnAgentRewordsOnlyWhatIsUntrusted(t *testing.T) {
	l, c := newLedger(t), claim("Floats drift")
	id := add(l, c, Proposed)
	c.RootCause, c.Prevention = " floats  drift\n", "second"
	equal(t, add(l, c, Verified), id)
	c.Prevention = "third"
	equal(t, must(Propose(l, c)).Prevention, "second")
}

func TestAClaimIsBounded(t *testing.T) {
	l, c := newLedger(t), claim("a\n## Forged\x1b[2J"+strings.Repeat("é", 5000))
	c.Filing.Place, c.Note = Crystalium, "forged"
	for i := range 30 {
		c.Tests = append(c.Tests, fmt.Sprint(i, strings.Repeat("x", 300)))
	}
	got := must(Propose(l, c))
	contains(t, got.RootCause, `a; ## Forged\x1b[2J`)
	equal(t, []int{utf8.RuneCountInString(got.RootCause), len(got.Tests), utf8.RuneCountInString(got.Tests[0])}, []int{1000, 20, 200})
	equal(t, string(got.Filing.Place)+got.Note, "")

	_, err := Propose(l, claim(" \n"))
	contains(t, err, "needs a project, a category and a root cause")
}

func TestTheOldestArePrunedUnlessReviewed(t *testing.T) {
	l := newLedger(t)
	for s, n := range map[State]int{Proposed: 200, Verified: 1000, Attested: 2, Rejected: 2} {
		for i := range n { // in the future, as after a clock that went back
			id := fmt.Sprintf("%s-%04d", s, i)
			must(0, state.Draft(l.Store, key(id), Claim{ID: id, State: s, ProposedAt: time.Now().Add(time.Duration(i+1) * time.Hour)}))
		}
	}
	id := add(l, claim("new"), Verified)
	for id, kept := range map[string]bool{
		id: true, "proposed-0000": false, "proposed-0001": true, "verified-0000": false, "verified-0001": true, "attested-0000": true, "rejected-0000": true,
	} {
		if _, err := Get(l, id); (err == nil) != kept {
			t.Errorf("%s: %v, want kept = %v", id, err, kept)
		}
	}
	_, err := Get(l, "attested")
	contains(t, err, "the start of 2 ids")
	equal(t, errors.Is(Verify(l, "proposed-0000"), ErrUnknown), true)
}

func TestACorruptClaimHidesNoOther(t *testing.T) {
	l, c := newLedger(t), claim("good")
	c.Fingerprint = "f"
	add(l, c, Verified)
	must(0, os.WriteFile(filepath.Join(l.Store.Dir(), key(add(l, claim("bad"), Verified))+".json"), nil, 0o600))
	claims, err := List(l)
	equal(t, len(claims), 1)
	contains(t, err, "is corrupt")
	equal(t, len(must(Matching(l, Query{Project: c.Project, Fingerprint: "f"}))), 1)
	equal(t, len(must(l.Store.Quarantined())), 1)
}

func TestMatching(t *testing.T) {
	l := newLedger(t)
	const project, category = "/src/shop", "REGRESSION"
	q := Query{Project: project, Category: category, Fingerprint: "f", Tests: []string{"TestSum"}, Files: []string{"pkg/cart/sum.go"}}
	causes := func() (all []string) {
		for _, c := range must(Matching(l, q)) {
			all = append(all, c.RootCause)
		}
		return all
	}
	for _, s := range []State{Proposed, Rejected} {
		add(l, Claim{RootCause: string(s), Project: project, Category: category, Fingerprint: "f", Tests: q.Tests}, s)
	}
	for _, c := range []Claim{
		{RootCause: "another project", Project: "/src/shop2", Category: category, Fingerprint: "f"},
		{RootCause: "only the category", Project: project, Category: category},
		{RootCause: "only the file", Project: project, Category: "LINT_VIOLATION", Files: q.Files},
		{RootCause: "part of a name", Project: project, Category: category, Domain: "car"},
	} {
		add(l, c, Attested)
	}
	equal(t, causes(), nil)

	add(l, Claim{RootCause: "error", Project: project, Category: "TEST_ASSERTION", Fingerprint: "f"}, Verified)
	add(l, Claim{RootCause: "test", Project: project, Category: "TEST_ASSERTION", Tests: q.Tests}, Verified)
	add(l, Claim{RootCause: "file", Project: project, Category: category, Files: q.Files}, Verified)
	add(l, Claim{RootCause: "attested domain", Project: project, Category: category, Domain: "Cart"}, Attested)
	add(l, Claim{RootCause: "folder", Project: project, Category: category, Domain: "./pkg/cart/"}, Verified)
	equal(t, causes(), []string{"error", "test", "file", "attested domain", "folder"})
	add(l, Claim{RootCause: "newer stem", Project: project, Category: category, Domain: "sum"}, Verified)
	equal(t, causes(), []string{"error", "test", "file", "attested domain", "newer stem"})

	q = Query{Project: project, Category: category} // an empty fingerprint is no likeness
	equal(t, causes(), nil)
}
