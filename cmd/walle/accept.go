package main

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

type acceptance struct {
	Jobs []view.Proposal `json:"jobs"`
}

func acceptCommand() command {
	return command{
		name: "accept", args: "[NAME…]", summary: "review what an Automation may do, and freeze it", json: true,
		about: "It shows the job, or what has changed in it, and asks. The job then runs only as accepted,\n" +
			"down to the bytes of its scripts and its `pin` files. It exits 3 if you do not accept.",
		example: "walle accept deploy",
		flags:   []cli.Flag{yesFlag(), &cli.BoolFlag{Name: "all", Usage: "take every job that needs acceptance"}},
		run:     onSite(accept),
	}
}

func accept(c *call, s *site.Site) error {
	proposals, err := proposalsFor(c, s)
	if err != nil {
		return err
	}
	p := newPage(os.Stdout)
	if c.Bool("json") {
		p = newPage(os.Stderr)
	}
	var refused, failed error
	for i, proposal := range proposals {
		if proposal.Accepted {
			p.line("%s is already accepted", proposal.Name)
			continue
		}
		writeProposal(p, proposal)
		_ = p.Flush()
		if err := c.confirm("Accept " + proposal.Name + "?"); err != nil {
			refused = err
			continue
		}
		if err := action.Accept(s, proposal); err != nil { // one spoilt pack must not hold up the rest
			failed = errors.Join(failed, err)
			continue
		}
		proposals[i].Accepted = true
		p.line("%s is accepted, as %s\n", proposal.Name, proposal.Digest[:12])
	}
	if len(proposals) == 0 {
		p.line("no job needs acceptance")
	}
	_ = p.Flush()
	if c.Bool("all") && len(s.Set.Problems) > 0 && refused == nil {
		refused = site.Usagef("what is invalid was not accepted:\n%s", describe(s.Set.Problems))
	}
	return cmp.Or(show(c, acceptance{view.List(proposals)}, func(*page) {}), failed, refused)
}

func proposalsFor(c *call, s *site.Site) ([]view.Proposal, error) {
	names := slices.Clone(c.args())
	if c.Bool("all") == (len(names) > 0) {
		return nil, site.Usagef("name the jobs to accept, or give --all")
	}
	for _, j := range s.Set.Jobs {
		if c.Bool("all") && j.RequireAcceptance && len(j.Problems) == 0 {
			names = append(names, j.Name)
		}
	}
	var proposals []view.Proposal
	s, err := s.Preloaded()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		proposal, err := view.ProposalFor(s, name)
		if err != nil {
			return nil, cmp.Or(mistakenPack(s, name), err)
		}
		if !slices.ContainsFunc(proposals, func(p view.Proposal) bool { return p.Name == proposal.Name }) { // as of each host's instance
			proposals = append(proposals, proposal)
		}
	}
	return proposals, nil
}

func writeProposal(p *page, proposal view.Proposal) {
	const indent = "        "
	if len(proposal.Changes) > 0 {
		p.line("%s has changed since it was accepted:", proposal.Name)
		for _, change := range proposal.Changes {
			p.line("  %s: %s", change.Section, change.Name)
			p.line("    was %s", p.in(faint, words.Indent(words.Visible(cmp.Or(change.Was, "not set")), indent)))
			p.line("    now %s", p.in(mixed, words.Indent(words.Visible(cmp.Or(change.Now, "not set")), indent)))
		}
	} else {
		p.line("%s asks for:", proposal.Name)
		section := ""
		for _, term := range proposal.Terms {
			if term.Section != section {
				section = term.Section
				p.line("  %s", section)
			}
			p.line("    %s: %s", term.Name, words.Indent(words.Visible(term.Value), indent))
		}
	}
	for _, line := range proposal.Notes {
		p.line("%s", line)
	}
}
