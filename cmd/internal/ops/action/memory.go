package action

import (
	"context"
	"fmt"

	"github.com/walle/walle/cmd/internal/agent/memory"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/engine/secrets"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

// AttestClaim records that a person agrees with a claim, and puts it in the catalog.
func AttestClaim(ctx context.Context, s *site.Site, id, note string) (view.Claim, error) {
	return reviewClaim(ctx, s, id, note, memory.Attest)
}

// RejectClaim records that a person disagrees with a claim, and takes it out of the catalog's file.
func RejectClaim(ctx context.Context, s *site.Site, id, note string) (view.Claim, error) {
	return reviewClaim(ctx, s, id, note, memory.Reject)
}

func reviewClaim(ctx context.Context, s *site.Site, id, note string, review func(l *ledger.Ledger, id, note string) error) (view.Claim, error) {
	c, err := view.ClaimOf(s, id)
	if err != nil {
		return c, err
	}
	masker := secrets.Of(s.Set.Settings)
	if err := review(s.Ledger, c.ID, masker.String(note)); err != nil {
		return c, err
	}
	if _, err := memory.Commit(ctx, s.Ledger, s.Set.Settings, proc.Run); err != nil {
		return c, fmt.Errorf("your word on %s is recorded, but the catalog is not up to date: %w\n  hint: then run this command again", c.ID, err)
	}
	return view.ClaimOf(s, c.ID)
}
