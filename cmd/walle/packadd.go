package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/cmd/internal/setup/pack"
)

// shortDigest is how much of a digest is shown in a table, and the least that --expect takes.
const shortDigest = 12

func packAddCommand() command {
	return command{
		name: "add", args: "DIR|GIT-URL", summary: "review a pack, and copy it into the recipe folder", json: true,
		about: "It shows the files, the jobs and the signer, and asks. The pack goes to packs/NAME, pinned by its digest.\n" +
			"Its jobs are named NAME_JOB, and none runs until `walle accept`. It exits 3 if you do not agree.",
		example: "walle pack add https://example.com/ops.git --ref v1.2.0",
		flags:   append(reviewFlags(), &cli.StringFlag{Name: "name", Usage: "the pack's `NAME` (default: that of its folder or repository)"}),
		run:     onSiteOrNone(addPack),
	}
}

func packUpdateCommand() command {
	return command{
		name: "update", args: "NAME", summary: "review what a pack's source now holds, and install it", json: true,
		about: "After any change, each of its jobs needs `walle accept` again. It also restores a pack that was edited.\n" +
			"A new signer or a dropped signature is refused, even with --yes, unless --signer names it.",
		example: "walle pack update ops --ref v1.3.0",
		flags:   reviewFlags(),
		run:     onSite(updatePack),
	}
}

func reviewFlags() []cli.Flag {
	return []cli.Flag{
		yesFlag(),
		&cli.StringFlag{Name: "ref", Usage: "the branch or tag of a git URL, as a `REF`"},
		&cli.StringFlag{Name: "expect", Usage: "refuse unless the pack has this `DIGEST`"},
		&cli.StringFlag{Name: "signer", Usage: "refuse unless this `KEY` signed it; none stands for no signature"},
		&cli.BoolFlag{Name: "trusted", Usage: "refuse unless a trusted key signed it"},
	}
}

func addPack(c *call, s *site.Site) error {
	from, err := pack.ParseOrigin(c.arg(), c.String("ref"))
	if err != nil {
		return site.Usagef("%w", err)
	}
	p, err := pack.Named(s.Set.Dir, cmp.Or(c.String("name"), from.Name()))
	if err != nil {
		return site.Usagef("%w, in --name", err)
	}
	if p.Exists() {
		return site.Usagef("there is already a pack named %s\n  hint: run `walle pack update %[1]s`, or give another --name", p.Name())
	}
	return installPack(c, s, p, pack.Pin{Origin: from})
}

func updatePack(c *call, s *site.Site) error {
	p, err := installedPack(c, s)
	if err != nil {
		return err
	}
	pin, err := p.Pin()
	if err != nil {
		return err
	}
	if c.IsSet("ref") {
		pin.Ref = c.String("ref")
	}
	return installPack(c, s, p, pin)
}

func installPack(c *call, s *site.Site, p pack.Pack, was pack.Pin) error {
	ctx, stop := interruptible()
	review, err := p.Fetch(ctx, was.Origin, s.Set)
	stop() // so that an interrupt ends the question
	if _, invalid := errors.AsType[pack.InvalidError](err); invalid {
		return site.Usagef("%w", err)
	} else if err != nil {
		return err
	}
	v := view.PackReviewOf(s, review)
	current := v.Installed
	if !current && !c.Bool("json") {
		writeReview(newPage(os.Stdout), v)
	} else if !current {
		writeReview(newPage(os.Stderr), v)
	}
	if err = meetsDemands(c, v, was); err == nil && !current {
		if err = c.confirm("Install it?"); err == nil {
			err = action.InstallPack(s, review)
		}
		v.Installed = err == nil
	}
	return cmp.Or(show(c, v, func(out *page) {
		if current {
			out.line("%s is up to date with %s, as %s", v.Name, originOf(v.Source, v.Ref), v.Digest[:shortDigest])
		} else if v.Installed {
			writeInstalled(c, out, p, v)
		}
	}), err)
}

// meetsDemands holds a pack to the flags, and to whoever signed it before.
func meetsDemands(c *call, v view.PackReview, was pack.Pin) error {
	refuse := func(format string, args ...any) error {
		return exit{exitRefused, fmt.Errorf("nothing was changed: "+format, args...)}
	}
	signer, named := cmp.Or(view.Or(v.Publisher.Key), "none"), c.String("signer")
	if c.IsSet("signer") && named != "none" {
		key, err := readKey(named)
		if err != nil {
			return err
		}
		named = key.String()
	}
	switch expected := strings.ToLower(c.String("expect")); {
	case c.IsSet("expect") && len(expected) < shortDigest:
		return site.Usagef("--expect needs at least %d characters of the digest", shortDigest)
	case !strings.HasPrefix(v.Digest, expected):
		return refuse("the pack's digest is %s, not %s", v.Digest, expected)
	case named != "" && named != signer:
		return refuse("the pack's signer is %s, not %s", signer, named)
	case named == "" && was.Signer != "" && was.Signer != signer:
		return refuse("the pack's signer was %s, and is now %s\n  hint: if its publisher confirms that, add --signer %[2]s", words.Visible(was.Signer), signer)
	case c.Bool("trusted") && v.Publisher.Trust != "trusted":
		return refuse("the pack is %s\n  hint: `walle pack trust KEY` trusts a publisher", v.Publisher.Trust)
	}
	return nil
}

func writeReview(p *page, v view.PackReview) {
	defer p.Flush()
	p.line("pack %s", v.Name)
	p.field("source", originOf(v.Source, v.Ref))
	p.field("commit", view.Or(v.Commit))
	p.field("digest", v.Digest)
	p.field("publisher", v.Publisher.String())
	p.field("key", view.Or(v.Publisher.Key))
	p.line("files")
	var t table
	for _, f := range v.Files {
		about := words.Count(f.Size, "byte")
		if f.Executable {
			about += ", executable"
		}
		t.row("", f.Change, words.Visible(f.Path), about)
	}
	t.write(p)
	for _, j := range v.Jobs {
		p.line("job %s", j.Name)
		for _, term := range j.Terms {
			p.line("  %s: %s", term.Name, words.Indent(words.Visible(term.Value), "      "))
		}
	}
}

func writeInstalled(c *call, out *page, p pack.Pack, v view.PackReview) {
	out.line("\n%s is installed, as %s. A job of it runs only once accepted with these files.", v.Name, v.Digest[:shortDigest])
	if s, err := c.site(); err == nil { // loaded again, now that it has the pack
		if names := unaccepted(s, p); len(names) > 0 {
			out.line("Read %s, then: walle accept %s", short(p.Dir()), strings.Join(names, " "))
		}
	}
}
