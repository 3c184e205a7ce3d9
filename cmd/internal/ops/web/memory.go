package web

import (
	"context"

	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func memoryRoutes() []route {
	return []route{
		{"GET /api/memory", loggedIn, showsReadable(view.MemoryOf)},
		{"POST /api/memory/{id}/attest", loggedIn, api(reviewClaim(action.AttestClaim))},
		{"POST /api/memory/{id}/reject", loggedIn, api(reviewClaim(action.RejectClaim))},
	}
}

func reviewClaim(review func(ctx context.Context, s *site.Site, id, note string) (view.Claim, error)) func(*call) (view.Claim, error) {
	return func(c *call) (view.Claim, error) {
		var body struct {
			Note string `json:"note"`
		}
		if err := c.decode(&body); err != nil {
			return view.Claim{}, err
		}
		return review(context.WithoutCancel(c.Context()), c.site, c.PathValue("id"), body.Note)
	}
}
