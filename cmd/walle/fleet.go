package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func fleetCommand() command {
	return command{
		name: "fleet", summary: "show the hosts that share this folder's jobs, and their etcd", example: "walle fleet", json: true, run: onSite(showFleet),
		subs: []command{
			{
				name: "push", summary: "copy this host's state into etcd, as a fleet's first host", example: "walle fleet push", json: true,
				about: "It refuses while a run is going, and if etcd has a fleet's state under the prefix.\n" +
					"No host starts anything until it has finished. If it is cut off, run it again.",
				run: onSiteAsItIs(pushFleet),
			},
			{
				name: "join", summary: "add this host to the fleet, and set its own state aside", example: "walle fleet join", json: true,
				about: "A host with no state joins by itself. This also gives a member the name in WALLE_HOST,\nand mends a damaged fleet.json.",
				run:   onSiteAsItIs(joinFleet),
			},
			{
				name: "pull", summary: "copy the fleet's state into this host's files, and end the fleet", example: "walle fleet pull", json: true,
				about: "It waits for the runs that are going, and the other hosts start nothing from then on.\nIt exits 3 if you do not agree.",
				flags: []cli.Flag{yesFlag(), &cli.BoolFlag{Name: "force", Usage: "take over from a host that pulled, and is now gone"}},
				run:   onSiteAsItIs(pullFleet),
			},
			{
				name: "forget", args: "HOST", summary: "take a host that is gone off the list", example: "walle fleet forget web3", json: true,
				about: "Its NAME@HOST jobs end with no alert, and keep their history. It is back if it ticks again.",
				run:   onSite(forgetHost),
			},
		},
	}
}

func showFleet(c *call, s *site.Site) error {
	v, err := view.FleetDetailOf(s)
	if err != nil {
		return err
	}
	return show(c, v, func(p *page) {
		writeHosts(p, v.Fleet, v.At.Time, v.Running)
		var t table
		t.row("ETCD", "VERSION", "DATABASE")
		for _, m := range v.Members {
			if m.Error != nil {
				t.row(m.Endpoint, "–", "–", p.in(bad, words.Line(*m.Error, 200)))
			} else {
				t.row(m.Endpoint, *m.Version, m.Size(), p.in(bad, strings.Join(m.Alarms, ", ")))
			}
		}
		t.write(p)
		p.line("\nThis host is %s, and the prefix is %s.", v.Host, v.Prefix)
	})
}

// writeHosts leaves out the column of runs if running is nil.
func writeHosts(p *page, fleet *view.Fleet, now time.Time, running []view.Going) {
	if len(fleet.Hosts) == 0 {
		p.line("No host has ticked in the fleet yet.\n")
		return
	}
	var t table
	row := func(runs string, cells ...string) {
		if running != nil {
			cells = slices.Insert(cells, 4, runs)
		}
		t.row(cells...)
	}
	row("RUNNING", "HOST", "LAST TICK", "WALLE", "RECIPES")
	for _, h := range fleet.Hosts {
		var runs []string
		for _, r := range running {
			if r.Host == h.Name {
				runs = append(runs, r.Run)
			}
		}
		row(cmp.Or(words.Line(strings.Join(runs, ", "), 60), "–"),
			h.Name, words.Relative(h.LastTickAt.Time, now), h.Walle, cmp.Or(view.ShortCommit(view.Or(h.Revision)), "–"), p.in(mixed, hostNotes(h)))
	}
	t.write(p)
	p.line("")
}

func hostNotes(h view.Host) string {
	var notes []string
	if !h.Ticking {
		notes = append(notes, "silent")
	}
	if h.Behind {
		notes = append(notes, "its recipes are behind")
	}
	if h.Skew() != "" {
		notes = append(notes, "its clock is "+h.Skew())
	}
	return strings.Join(notes, "; ")
}

func pushFleet(c *call, s *site.Site) error {
	v, err := action.Push(s)
	if err != nil {
		return err
	}
	return show(c, v, func(p *page) {
		if v.Records == nil {
			p.line("This host is already in the fleet, as %s, so nothing was copied.", s.Here)
			return
		}
		p.line("Copied %s to etcd, under the prefix %s. This host is in the fleet, as %s.", words.Count(*v.Records, "record"), v.Prefix, v.Host)
		if *v.Records == 0 {
			p.line("It had no state, so every job starts afresh.")
		}
		p.line("On each further host, clone the recipes and run `walle fleet join` and `walle install`.")
	})
}

func joinFleet(c *call, s *site.Site) error {
	v, err := action.Join(s)
	if err != nil {
		return err
	}
	return show(c, v, func(p *page) {
		p.line("This host is in the fleet, as %s.", v.Host)
		if v.SetAside != nil {
			p.line("What is accepted, disabled or held is now as the fleet has it.")
			p.line("Its own jobs' state and logs are in %s; delete that when you no longer need it.", *v.SetAside)
		}
		if v.WasNamed != nil {
			p.line("It was %s. Unless another host has that name, run `walle fleet forget %[1]s`.", *v.WasNamed)
		}
	})
}

func pullFleet(c *call, s *site.Site) error {
	if s.Fleet == nil {
		return view.NoFleet(s)
	}
	question := "End the fleet, and replace the jobs' state in " + s.Store.Dir() + " with etcd's?"
	if was, _ := s.Move(); was.Stage == ledger.Pulled && was.Host != s.Here && !c.Bool("force") { // Pull says what cannot be read
		return exit{exitRefused, fmt.Errorf("%s has already taken over the fleet's state, so every job would run twice\n"+
			"  hint: run `walle uninstall` here; if %[1]s is gone for good, add --force", was.Host)}
	}
	if err := c.confirm(question); err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	v, err := action.Pull(ctx, s, func(what string) { note("waiting, as %s; Ctrl-C opens the fleet again", what) })
	if err != nil {
		return err
	}
	return show(c, v, func(p *page) {
		p.line("Copied %s from etcd. This host has left the fleet, and no other starts anything.", words.Count(*v.Records, "record"))
		if s.Set.Settings.Fleet != nil {
			p.line("Take `fleet` out of the Settings: until then nothing starts here either.")
		}
		if len(v.Others) > 0 {
			p.line("Run `walle uninstall` on %s. A host that left too, or lost its state folder, would run every job a second time.", strings.Join(v.Others, ", "))
		}
		p.line("To undo this, keep `fleet` in the Settings and run `walle fleet push` here.")
	})
}

func forgetHost(c *call, s *site.Site) error {
	v, err := action.Forget(s, c.arg())
	if err != nil {
		return err
	}
	return show(c, v, func(p *page) {
		p.line("%s is forgotten, with %s of its own.", v.Host, words.Count(len(v.Jobs), "job"))
		if v.Ticking {
			p.line("It has ticked lately. Its runs go on, and it is back if it ticks again: run `walle uninstall` there.")
		}
	})
}
