package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/resilience/matrix"
	"github.com/walle/walle/cmd/internal/ops/resilience/soak"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/spec"
)

func soakCommand() command {
	return command{
		name: "soak", summary: "run the matrix and random faults, again and again", json: true,
		about: "Each cycle runs the matrix, drives one lasting store through random faults on a fast\n" +
			"clock, and is saved to the report. The same command resumes an unfinished report; time\n" +
			"asleep or stopped does not count. It stops at the first failure, and exits 1.",
		example: "walle resilience soak --duration 12h --interval 5m --report soak-12h.json",
		flags: []cli.Flag{
			&cli.StringFlag{Name: "duration", Value: "10m", Usage: "soak for this `DURATION` (default: 10m)"},
			&cli.StringFlag{Name: "interval", Value: "30s", Usage: "start a cycle every `DURATION`, or as the last one ends (default: 30s)"},
			&cli.StringFlag{Name: "seed", Usage: "deal the faults of the soak that had the seed `N` (default: a new one)"},
			onlyFlag(),
			soakReportFlag(),
		},
		bare: []string{"report"},
		run:  runSoak,
	}
}

func soakStatusCommand() command {
	return command{
		name: "status", summary: "say how a soak stands", json: true,
		about:   "It exits 0 only for a soak that has finished and passed.",
		example: "walle resilience status --report soak-12h.json",
		flags:   []cli.Flag{soakReportFlag()},
		bare:    []string{"report"},
		run:     soakStatus,
	}
}

func soakReportFlag() cli.Flag {
	return &cli.StringFlag{Name: "report", Usage: "the soak's `FILE` (default: resilience/soak.json in the state folder)"}
}

func runSoak(c *call) error {
	plan, err := planAsked(c)
	if err != nil {
		return err
	}
	file, err := reportAsked(c, soak.Kind)
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	report, err := soak.Run(ctx, soak.Options{
		File: file, Version: currentVersion(), Plan: plan, Progress: noteProgress,
		Agree: func(begun soak.Plan) error { return agree(c, plan, begun) },
	})
	if err != nil && ctx.Err() != nil {
		return errors.New("the soak was stopped before its verdict\n  hint: the same command resumes it")
	} else if err != nil {
		return err
	}
	return showSoak(c, soakView{Report: report})
}

func planAsked(c *call) (plan soak.Plan, err error) {
	if plan.DurationMS, err = millisAsked(c, "duration"); err != nil {
		return plan, err
	}
	if plan.IntervalMS, err = millisAsked(c, "interval"); err != nil {
		return plan, err
	}
	if plan.Seed = rand.Uint32(); c.IsSet("seed") {
		seed, err := strconv.ParseUint(c.String("seed"), 10, 32)
		if plan.Seed = uint32(seed); err != nil {
			return plan, site.Usagef("--seed must be a whole number from 0 to %d", uint32(math.MaxUint32))
		}
	}
	only, err := scenariosAsked(c)
	plan.Only = view.List(only)
	return plan, err
}

func millisAsked(c *call, flag string) (int64, error) {
	d, err := spec.ParseDuration(c.String(flag))
	if err != nil {
		return 0, site.Usagef("--%s: %w", flag, err)
	}
	return d.Milliseconds(), nil
}

// agree lets a flag be left out when a soak is resumed, but not changed.
func agree(c *call, asked, begun soak.Plan) error {
	for _, f := range []struct {
		name, was string
		same      bool
	}{
		{"duration", millis(begun.DurationMS), asked.DurationMS == begun.DurationMS},
		{"interval", millis(begun.IntervalMS), asked.IntervalMS == begun.IntervalMS},
		{"seed", fmt.Sprint(begun.Seed), asked.Seed == begun.Seed},
		{"only", "[" + strings.Join(begun.Only, ", ") + "]", slices.Equal(asked.Only, begun.Only)},
	} {
		if c.IsSet(f.name) && !f.same {
			return site.Usagef("the unfinished soak in that report has --%s %s\n  hint: leave the flag out to resume it, or name another file with --report", f.name, f.was)
		}
	}
	return nil
}

// A soakView is a report, and what the report cannot know of itself.
type soakView struct {
	soak.Report
	Running bool `json:"running"`
}

func soakStatus(c *call) error {
	file, err := reportAsked(c, soak.Kind)
	if err != nil {
		return err
	}
	var v soakView
	if v.Running, err = soak.Running(file); err != nil {
		return err
	}
	if found, err := file.Read(&v.Report); err != nil {
		return err
	} else if !found {
		return fmt.Errorf("there is no report in %s\n  hint: `walle resilience soak` writes one", file.Path)
	}
	return showSoak(c, v)
}

func showSoak(c *call, v soakView) error {
	if err := show(c, v, func(p *page) { writeSoak(p, v) }); err != nil || v.Status == matrix.Pass {
		return err
	}
	return exit{code: exitFailed}
}

func writeSoak(p *page, v soakView) {
	p.line("%s: %s, soaked %s of %s", word(p, v.Status), words.Count(len(v.Cycles), "cycle"), millis(v.SoakedMS), millis(v.DurationMS))
	p.field("seed", fmt.Sprint(v.Seed))
	p.field("only", strings.Join(v.Only, ", "))
	p.field("started", stamp(v.StartedAt))
	for _, g := range v.Gaps {
		p.field(g.Cause, words.About(max(0, g.To.Sub(g.From.Time).Round(time.Second)))+" from "+stamp(g.From)+", not counted")
	}
	writeSpells(p, v.Cycles)
	switch f := v.Failure; {
	case f != nil:
		p.field("failure", fmt.Sprintf("cycle %d: %s", f.Cycle, f.Detail))
		p.field("evidence", f.Evidence)
		p.field("replay", f.Replay)
	case v.Running && !v.Finished():
		p.line("It is running; its last checkpoint was at %s.", stamp(v.UpdatedAt))
	case !v.Finished():
		p.line("It is not running. `walle resilience soak` with the same report resumes it.")
	}
}

func writeSpells(p *page, cycles []soak.Cycle) {
	var last *soak.Spell
	var ticks, faults, leftovers int
	var longest int64
	for _, c := range cycles {
		if c.Store == nil {
			continue
		}
		last, longest = c.Store, max(longest, view.Or(c.Store.TickMaxMS))
		ticks, leftovers = ticks+last.Ticks, leftovers+last.LeftoverProcesses
		for _, n := range last.Faults {
			faults += n
		}
	}
	if last != nil {
		p.field("ticks", fmt.Sprintf("%d, through %s; the longest took %s", ticks, words.Count(faults, "fault"), millis(longest)))
		p.field("state", fmt.Sprintf("%d files, %d KiB", last.StateFiles, last.StateBytes>>10))
		p.field("leftovers", fmt.Sprint(leftovers))
	}
}
