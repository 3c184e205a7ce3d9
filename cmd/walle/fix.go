package main

import (
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/walle/walle/cmd/internal/agent/oneoff"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func fixCommand() command {
	return command{
		name: "fix", summary: "have a failing check repaired, on a branch", json: true,
		about: "It works in a worktree made from this checkout, uncommitted changes included, and leaves the\n" +
			"checkout alone. It ends in a branch and a diff, or stops by rule and leaves a report. It exits 1\n" +
			"unless the check passes. If walle was killed, the same command goes on where it stopped.",
		example: `walle fix --verify "go test ./..." --models claude/opus,codex/gpt-5.5`,
		flags: []cli.Flag{
			&cli.StringFlag{Name: "verify", Usage: "the `COMMAND` that must pass"},
			modelsFlag(),
			&cli.StringFlag{Name: "fix-hook", Usage: "a `COMMAND` that makes the fix, in place of models"},
			&cli.StringFlag{Name: "criteria", Usage: "what a good fix is, as `TEXT` for the fixer"},
			&cli.StringFlag{Name: "setup", Usage: "a `COMMAND` to run once in each worktree, such as 'npm ci'"},
			&cli.StringFlag{Name: "junit", Usage: "a JUnit XML `FILE` that the check writes"},
			repeated("scope", "a `GLOB` of the files that a fix may change (default: any)"),
			repeated("protect", "a `GLOB` of the files that no fix may touch, or '' for none; it replaces the default (the tests, and the check's scripts)"),
			&cli.IntFlag{Name: "max-attempts", Usage: "try at most `N` fixes (default: 5)"},
			&cli.IntFlag{Name: "max-lines", Usage: "add and remove at most `N` lines in all (default: 200)"},
			&cli.IntFlag{Name: "max-files", Usage: "change at most `N` files in all (default: 10)"},
			repeated("track", "`NAME=COMMAND`, a check to repair beside the other tracks; --verify judges their merge"),
			repeated("write-root", "a `DIR` that it may write in, beside the worktree and your cache folder"),
			&cli.StringFlag{Name: "budget", Usage: "the `NAME` of a Budget recipe"},
			&cli.StringFlag{Name: "timeout", Usage: "how long it may take, as a `DURATION` (default: 30m)"},
			&cli.StringFlag{Name: "name", Usage: "the job's `NAME` (default: one made from the folder and the check)"},
			&cli.StringFlag{Name: "sender", Usage: "the `NAME` that an ECL envelope is from (default: vivi)"},
			&cli.StringFlag{Name: "receiver", Usage: "the `NAME` that an ECL envelope is to (default: vigil)"},
		},
		run:  onSiteOrNone(runFix),
		subs: []command{checkEnvelopeCommand()},
	}
}

func runFix(c *call, s *site.Site) error {
	keys, err := fixKeys(c)
	if err != nil {
		return err
	}
	if keys.Hook == "" && !c.hasModels(s) {
		return site.Usagef("say who makes the fix, with --models or --fix-hook\n  hint: for example, %s", fixCommand().example)
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	f := oneoff.FixJob{Name: c.String("name"), Budget: c.String("budget"), Timeout: c.String("timeout"), Fix: keys}
	request, err := action.Fix(c.Context.Context, s, dir, f, c.texts("write-root"), note)
	if err != nil {
		return c.inFlagTerms(err)
	}
	if request.From != "" {
		note("going on from run %s, which was cut off", request.From)
	}
	return startRun(c, s, request)
}

func fixKeys(c *call) (oneoff.FixKeys, error) {
	number := func(flag string) *int {
		if !c.IsSet(flag) {
			return nil
		}
		return new(c.Int(flag))
	}
	keys := oneoff.FixKeys{
		Verify: c.String("verify"), Models: c.models(), Hook: c.String("fix-hook"), Setup: c.String("setup"), JUnit: c.String("junit"),
		Criteria: c.String("criteria"), Scope: c.texts("scope"), Protect: slices.DeleteFunc(c.texts("protect"), func(glob string) bool { return glob == "" }),
		MaxAttempts: number("max-attempts"), MaxLines: number("max-lines"), MaxFiles: number("max-files"),
		Sender: c.String("sender"), Receiver: c.String("receiver"),
	}
	switch {
	case keys.Verify == "":
		return keys, site.Usagef("say what must pass with --verify COMMAND\n  hint: for example, %s", fixCommand().example)
	case keys.Models != nil && keys.Hook != "":
		return keys, site.Usagef("give --models or --fix-hook, not both")
	}
	for _, track := range c.texts("track") {
		name, verify, ok := strings.Cut(track, "=")
		if !ok {
			return keys, site.Usagef("--track: %q is not NAME=COMMAND\n  hint: for example, --track 'api=go test ./api'", track)
		}
		keys.Tracks = append(keys.Tracks, oneoff.FixTrack{Name: name, Verify: verify})
	}
	return keys, nil
}

// writeRepair says how a fix ended, and where its work is.
func writeRepair(p *page, r view.Repair) {
	for _, t := range r.Tracks {
		text := word(p, view.Or(t.Result))
		if t.Result == nil {
			text = "unfinished"
		}
		if len(t.Attempts) > 0 {
			text += " after " + words.Count(len(t.Attempts), "attempt")
		}
		if t.Name != nil {
			text = *t.Name + ": " + text
		}
		p.field("fix", text)
	}
	p.field("branch", view.Or(r.Branch))
	if r.Diff != nil && !view.Or(r.Result).Good() {
		p.field("so far", *r.Diff)
	} else if r.Diff != nil {
		p.field("to apply", shellLine("git", "apply", *r.Diff))
	}
}
