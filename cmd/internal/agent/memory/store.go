package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/state"
)

const (
	folder = "memory"
	stem   = "claim." // records with one stem share a lock file, which is never deleted
)

// How many claims are kept. Those that a person reviewed are kept for good.
const (
	maxProposed = 200
	maxVerified = 1000
)

// ErrUnknown means that an id names no claim, or more than one.
var ErrUnknown = errors.New("there is no claim")

// Propose records an agent's claim, and returns it as stored. A root cause that
// is known already keeps its state, and its words too unless it is only proposed:
// what Verify then vouches for is the attempt that passed.
func Propose(l *ledger.Ledger, c Claim) (Claim, error) {
	if c = c.tidy(); c.Project == "" || c.Category == "" || c.RootCause == "" {
		return Claim{}, errors.New("a claim needs a project, a category and a root cause")
	}
	return move(l, c.ID, func(stored *Claim, exists bool) error {
		c.ProposedAt = stored.ProposedAt
		if exists && (stored.State != Proposed || reflect.DeepEqual(*stored, c)) {
			return state.Unchanged
		}
		*stored = c
		stored.ProposedAt = l.Clock.Now()
		return nil
	})
}

// Verify records that walle saw a claim's fix pass. It never overrules a person.
func Verify(l *ledger.Ledger, id string) error {
	_, err := move(l, id, existing(id, func(c *Claim) error {
		if c.State != Proposed {
			return state.Unchanged
		}
		c.State, c.VerifiedAt = Verified, l.Clock.Now()
		return nil
	}))
	return err
}

// Attest records that a person agrees with a claim, whatever its state.
func Attest(l *ledger.Ledger, id, note string) error { return review(l, id, Attested, note) }

// Reject records that a person disagrees with a claim, whatever its state.
func Reject(l *ledger.Ledger, id, note string) error { return review(l, id, Rejected, note) }

func review(l *ledger.Ledger, id string, to State, note string) error {
	_, err := move(l, id, existing(id, func(c *Claim) error {
		if c.State == to && note == "" {
			return state.Unchanged
		}
		c.State, c.ReviewedAt, c.Note = to, l.Clock.Now(), line(note, maxText)
		return nil
	}))
	return err
}

// List returns the claims that can be read, newest first, and an error for any that cannot.
func List(l *ledger.Ledger) ([]Claim, error) { return sorted(ledger.ReadAll[Claim](l, folder)) }

// mended is List for a writer, which sets aside what it cannot read.
func mended(l *ledger.Ledger) ([]Claim, error) { return sorted(ledger.MendAll[Claim](l, folder)) }

func sorted(claims []Claim, err error) ([]Claim, error) {
	slices.SortFunc(claims, func(a, b Claim) int {
		return cmp.Or(b.ProposedAt.Compare(a.ProposedAt), cmp.Compare(a.ID, b.ID))
	})
	return claims, err
}

// Get returns the one claim whose id starts with prefix.
func Get(l *ledger.Ledger, prefix string) (Claim, error) {
	entries, err := l.Store.List(folder)
	if err != nil {
		return Claim{}, err
	}
	entries = slices.DeleteFunc(entries, func(e state.Entry) bool { return prefix == "" || !strings.HasPrefix(e.Name, stem+prefix) })
	switch len(entries) {
	case 0:
		return Claim{}, fmt.Errorf("%w %q", ErrUnknown, prefix)
	case 1:
		return state.Get[Claim](l.Store, folder+"/"+entries[0].Name)
	}
	return Claim{}, fmt.Errorf("%w %q: that is the start of %d ids", ErrUnknown, prefix, len(entries))
}

func key(id string) string { return folder + "/" + stem + id }

type change = func(c *Claim, exists bool) error

func existing(id string, edit func(*Claim) error) change {
	return func(c *Claim, exists bool) error {
		if !exists {
			return fmt.Errorf("%w %q", ErrUnknown, id)
		}
		return edit(c)
	}
}

// move changes a claim's state, and prunes. The lease keeps pruning from
// deleting a claim that is being attested at that moment.
func move(l *ledger.Ledger, id string, edit change) (Claim, error) {
	lease, err := hold(context.Background(), l, "memory/claims", time.Minute)
	if err != nil {
		return Claim{}, err
	}
	defer lease.Release()
	var result Claim
	err = ledger.Update(l, key(id), func(c *Claim, exists bool) error {
		err := edit(c, exists)
		result = *c
		return err
	})
	if err != nil {
		return Claim{}, err
	}
	return result, prune(l, id)
}

// prune spares the claim in hand, which a clock that went back makes look oldest.
func prune(l *ledger.Ledger, spared string) error {
	claims, _ := List(l) // what cannot be read is not this one's to delete or report
	room := map[State]int{Proposed: maxProposed, Verified: maxVerified}
	if i := slices.IndexFunc(claims, func(c Claim) bool { return c.ID == spared }); i > 0 {
		claims = slices.Concat(claims[i:i+1], claims[:i], claims[i+1:])
	}
	for _, c := range claims {
		if c.State != Proposed && c.State != Verified {
			continue
		}
		if room[c.State]--; room[c.State] < 0 {
			if err := l.Store.Delete(key(c.ID)); err != nil {
				return err
			}
		}
	}
	return nil
}

func hold(ctx context.Context, l *ledger.Ledger, name string, patience time.Duration) (*state.Lease, error) {
	lease, err := l.Await(ctx, name, patience)
	if errors.Is(err, state.ErrHeld) {
		err = fmt.Errorf("another walle is writing to memory; try again when it is done: %w", err)
	}
	return lease, err
}
