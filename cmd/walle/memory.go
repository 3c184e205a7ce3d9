package main

import (
	"context"
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/agent/memory"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func memoryCommand() command {
	noteFlag := []cli.Flag{&cli.StringFlag{Name: "note", Usage: "why, as `TEXT`"}}
	return command{
		name: "memory", summary: "review the root causes that repairs found", example: "walle memory ls",
		about: "A claim is proposed by an agent, verified when walle sees its fix pass, and attested or rejected\nby you. Only verified and attested claims are shown to later repairs. The start of an ID will do.",
		json:  true, run: onSiteOrNone(listClaims),
		subs: []command{
			{name: "ls", summary: "list the claims, by state", example: "walle memory ls", json: true, run: onSiteOrNone(listClaims)},
			{name: "show", args: "ID", summary: "show one claim, and where in the catalog it is", example: "walle memory show 3f9a", json: true, run: onSiteOrNone(showClaim)},
			{
				name: "attest", args: "ID", summary: "vouch for a claim, and put it in the catalog", json: true, flags: noteFlag,
				example: `walle memory attest 3f9a --note "saw the same in March"`, run: reviewClaim(action.AttestClaim),
			},
			{
				name: "reject", args: "ID", summary: "keep a claim from every later repair", json: true, flags: noteFlag,
				example: `walle memory reject 3f9a --note "the cause was the clock"`, run: reviewClaim(action.RejectClaim),
			},
		},
	}
}

func listClaims(c *call, s *site.Site) error {
	v, err := view.MemoryOf(s)
	return errors.Join(err, show(c, v, func(p *page) {
		writeClaims(p, "Attested by a person", v.Attested)
		writeClaims(p, "\nVerified: the fix passed", v.Verified)
		writeClaims(p, "\nProposed by an agent, and not used", v.Proposed)
		writeClaims(p, "\nRejected by a person, and not used", v.Rejected)
	}))
}

func writeClaims(p *page, heading string, claims []view.Claim) {
	p.line("%s (%d)", heading, len(claims))
	var t table
	for _, c := range claims {
		t.row("  "+c.ID, c.Category, words.Cut(view.Or(c.Domain), 30), words.Cut(c.RootCause, 100))
	}
	t.write(p)
}

func showClaim(c *call, s *site.Site) error {
	v, err := view.ClaimOf(s, c.arg())
	if err != nil {
		return err
	}
	return show(c, v, func(p *page) {
		p.line("%s: %s, %s", v.ID, v.Category, v.State)
		p.field("cause", v.RootCause)
		p.field("prevent", view.Or(v.Prevention))
		p.field("context", view.Or(v.Context))
		p.field("domain", view.Or(v.Domain))
		p.field("project", v.Project)
		p.field("tests", strings.Join(v.Tests, "\n"))
		p.field("files", strings.Join(v.Files, "\n"))
		p.field("run", view.Or(v.Run))
		for i, at := range []view.Time{v.ProposedAt, v.VerifiedAt, v.ReviewedAt} {
			if !at.IsZero() {
				p.field([]string{"proposed", "verified", string(v.State)}[i], words.Time(at.Time))
			}
		}
		p.field("note", view.Or(v.Note))
		p.field("catalog", view.Or(v.Catalog).Text)
	})
}

func reviewClaim(review func(ctx context.Context, s *site.Site, id, note string) (view.Claim, error)) func(*call) error {
	return onSiteOrNone(func(c *call, s *site.Site) error {
		ctx, stop := interruptible()
		defer stop()
		v, err := review(ctx, s, c.arg(), c.String("note"))
		if err != nil {
			return err
		}
		return show(c, v, func(p *page) {
			p.line("%s is %s", v.ID, v.State)
			if p.field("catalog", view.Or(v.Catalog).Text); v.State == memory.Rejected && v.Catalog != nil {
				p.line("walle no longer uses it, but cannot take it back from CRYSTALIUM; remove it there.")
			}
		})
	})
}
