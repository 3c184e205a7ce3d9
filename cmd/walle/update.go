package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/engine/mask"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/cmd/internal/setup/update"
)

func updateCommand() command {
	return command{
		name: "update", summary: "replace walle with its latest signed release, or go back", json: true,
		about: "The new binary must start and read your recipes and state, or the old one stays. Runs\n" +
			"in progress finish on the old one. A copy that a package manager owns is left to it.",
		example: "walle update --check",
		flags: []cli.Flag{
			&cli.StringFlag{Name: "channel", Usage: "the `CHANNEL`: stable, or beta for prereleases too (default: as in Settings)"},
			&cli.BoolFlag{Name: "check", Usage: "only ask the feed what is new"},
			&cli.StringFlag{Name: "expect", Usage: "exit 3 unless `VERSION` is the latest release, and newer than this"},
			&cli.BoolFlag{Name: "rollback", Usage: "go back to the binary that the last update replaced"},
			yesFlag(),
		},
		run: onHost(runUpdate),
	}
}

func runUpdate(c *call, s *site.Site) error {
	if err := checkUpdateFlags(c); err != nil {
		return err
	}
	// The Settings may be among these, and then the feed is not the one that they name.
	if problems := job.Unowned(s.Set); len(problems) > 0 && !c.Bool("rollback") {
		note("invalid recipes are not in force:\n%s", describe(problems))
	}
	u := view.UpdaterOf(s, currentVersion())
	if c.IsSet("channel") {
		u.Beta = c.String("channel") == "beta"
	}
	if err := u.Settle(context.Background()); err != nil {
		note("%v", err)
	}
	act := takeLatest
	if c.Bool("rollback") {
		act = rollBack
	}
	installed, err := act(c, u)
	was := u.Version
	if installed != "" {
		u.Version = installed
	}
	v, readErr := view.UpdateOf(u)
	if readErr != nil {
		note("%v", readErr)
	}
	return errors.Join(err, show(c, v, func(p *page) {
		if installed != "" {
			p.line("walle %s has replaced %s; `walle update --rollback` undoes that", installed, was)
		} else if err == nil || v.Status == view.CheckFailed && v.Available {
			writeUpdate(p, v)
		}
	}))
}

func checkUpdateFlags(c *call) error {
	switch {
	case c.Bool("rollback") && slices.ContainsFunc([]string{"check", "expect", "channel"}, c.IsSet):
		return site.Usagef("--rollback asks no feed, so it takes none of --check, --expect and --channel")
	case c.IsSet("channel") && c.String("channel") != "stable" && c.String("channel") != "beta":
		return site.Usagef("there is no channel %q\n  hint: choose stable or beta", c.String("channel"))
	case c.IsSet("expect") && !update.Valid(update.Bare(c.String("expect"))):
		return site.Usagef("--expect: %q is not a version\n  hint: write it like 1.2.3", c.String("expect"))
	}
	return nil
}

// takeLatest returns the version that it installed, if any.
func takeLatest(c *call, u *update.Updater) (string, error) {
	r, err := u.Check(context.Background())
	switch expected := update.Bare(c.String("expect")); {
	case err != nil:
		return "", err
	case expected != "" && expected != r.Version:
		return "", exit{exitRefused, fmt.Errorf("nothing was changed: %s is not the latest release, which is %s", expected, cmp.Or(r.Version, "none"))}
	case expected != "" && !u.Newer(expected):
		return "", exit{exitRefused, fmt.Errorf("nothing was changed: %s is not newer than this walle, which is %s", expected, u.Version)}
	case c.Bool("check") || r.Version == "":
		if _, err := u.Key(); err != nil {
			note("%v", err)
		}
		return "", nil
	case !update.Valid(u.Version):
		return "", fmt.Errorf("this build has no version, so %s may be older\n  hint: update it the way you built it", r.Version)
	case !u.Newer(r.Version):
		return "", nil
	}
	key, err := u.Key()
	if err != nil {
		return "", err
	}
	self, err := replaceableSelf()
	if err != nil {
		return "", err
	}
	note("%s is offered by %s, and must be signed by the key %s", r.Version, mask.URL(u.Feed), key)
	return replaceSelf(c, self, r.Version, func(ctx context.Context) error { return u.Install(ctx, self, r) })
}

func rollBack(c *call, u *update.Updater) (string, error) {
	self, err := replaceableSelf()
	if err != nil {
		return "", err
	}
	previous, err := u.Previous(context.Background(), self)
	if err != nil {
		return "", err
	}
	note("the binary that the last update replaced is walle %s", previous)
	return replaceSelf(c, self, previous, func(ctx context.Context) error { return u.Rollback(ctx, self, previous) })
}

func replaceableSelf() (update.Binary, error) {
	self, err := update.Self()
	if err != nil {
		return self, err
	}
	return self, self.Replaceable(context.Background())
}

func replaceSelf(c *call, self update.Binary, version string, replace func(context.Context) error) (string, error) {
	if err := c.confirm(fmt.Sprintf("Replace %s with walle %s?", self.Path, version)); err != nil {
		return "", err
	}
	ctx, stop := interruptible()
	defer stop()
	if err := replace(ctx); err != nil {
		return "", err
	}
	return version, nil
}

func writeUpdate(p *page, v view.Update) {
	p.line("%s", v.Summary())
	if last := v.Last; last != nil && last.Error != nil && last.From == v.Version {
		p.line("the update to %s did not take: %s", last.To, words.Indent(*last.Error, "  "))
	}
}
