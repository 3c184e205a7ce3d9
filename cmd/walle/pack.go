package main

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/cmd/internal/setup/pack"
)

func packCommand() command {
	return command{
		name: "pack", summary: "use other people's recipes, or sign your own", example: "walle pack add https://example.com/ops.git",
		json: true, run: onSiteOrNone(listPacks),
		subs: []command{
			packAddCommand(),
			{name: "ls", summary: "list packs, who signed them and what is accepted", example: "walle pack ls", json: true, run: onSiteOrNone(listPacks)},
			packUpdateCommand(),
			{
				name: "rm", args: "NAME", summary: "delete a pack, and forget its acceptances", example: "walle pack rm ops",
				about: "Its history stays, as does what its jobs wrote in packs/.data/NAME.",
				flags: []cli.Flag{yesFlag()}, json: true, run: onSite(removePack),
			},
			packTrustCommand(), packKeygenCommand(), packSignCommand(),
		},
	}
}

func listPacks(c *call, s *site.Site) error {
	v, err := view.PacksOf(s)
	return cmp.Or(show(c, v, func(p *page) {
		if len(v.Packs) == 0 {
			p.line("There are no packs in %s.", short(s.Set.Dir))
		}
		writePacks(p, v.Packs)
		for _, key := range v.TrustedKeys {
			p.line("trusted key: %s", key)
		}
	}), err)
}

func writePacks(p *page, packs []view.Pack) {
	if len(packs) == 0 {
		return
	}
	var t table
	t.row("PACK", "DIGEST", "FILES", "PUBLISHER", "JOBS ACCEPTED", "SOURCE")
	for _, v := range packs {
		files := "as pinned"
		if !v.Intact {
			files = p.in(bad, "changed")
		}
		digest := cmp.Or(view.Or(v.Digest), "?")
		t.row(words.Visible(v.Name), words.Visible(digest[:min(len(digest), shortDigest)]), files, v.Publisher.String(), v.Approval(), originOf(view.Or(v.Source), v.Ref))
	}
	t.write(p)
	for _, v := range packs {
		if v.Problem != nil {
			p.line("%s", words.Visible(*v.Problem))
		}
	}
}

func originOf(source string, ref *string) string {
	return words.Visible(strings.TrimSpace(source + " " + view.Or(ref)))
}

// installedPack finds the pack that the argument names.
func installedPack(c *call, s *site.Site) (pack.Pack, error) {
	all, err := pack.All(s.Set.Dir)
	for _, p := range all {
		if p.Name() == c.arg() {
			return p, nil
		}
	}
	return "", cmp.Or(err, site.Missingf("there is no pack named %q in %s\n  hint: `walle pack ls` lists them", c.arg(), s.Set.Dir))
}

// mistakenPack points whoever gave a pack's name for a job's to the pack's jobs.
func mistakenPack(s *site.Site, name string) error {
	p, _ := pack.Named(s.Set.Dir, name) // empty if no pack can have the name
	if p == "" || s.Set.Job(name) != nil {
		return nil
	}
	if names := unaccepted(s, p); len(names) > 0 {
		return site.Usagef("%s is a pack, and each of its jobs is accepted by name\n  hint: walle accept %s", name, strings.Join(names, " "))
	}
	return nil
}

// unaccepted names the pack's jobs that may not run yet.
func unaccepted(s *site.Site, p pack.Pack) (names []string) {
	for _, j := range view.PackOf(s, p).Jobs {
		if !j.Accepted {
			names = append(names, j.Name)
		}
	}
	return names
}

type removedPack struct {
	Name string         `json:"name"`
	Jobs []view.PackJob `json:"jobs"` // as they were
}

func removePack(c *call, s *site.Site) error {
	p, err := installedPack(c, s)
	if err != nil {
		return err
	}
	v := removedPack{p.Name(), view.PackOf(s, p).Jobs}
	jobs := words.Count(len(v.Jobs), "job")
	if err := c.confirm("Delete " + short(p.Dir()) + ", with " + jobs + "?"); err != nil {
		return err
	}
	if err := action.RemovePack(s, p); err != nil {
		return err
	}
	return show(c, v, func(out *page) { out.line("%s is removed, with %s", p.Name(), jobs) })
}
