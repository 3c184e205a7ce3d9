package main

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

func learnedCommands() []command {
	return []command{{
		name: "rules", summary: "list the rules that the gate has learned", json: true,
		about: "An approval rule approves one exact call that you kept approving by hand. A parser rule or a\n" +
			"fingerprint only reads a prompt, which the Policy then judges.",
		example: "walle gate rules",
		run:     onHost(listLearned),
		subs: []command{{
			name: "rm", args: "ID", summary: "forget a learned rule, or a rescue's record", json: true,
			example: "walle gate rules rm 3fa9c2d1",
			run: onHost(func(c *call, s *site.Site) error {
				if err := action.RemoveLearned(s, c.arg()); err != nil {
					return err
				}
				v, err := view.LearnedOf(s)
				return errors.Join(err, show(c, v, func(p *page) {
					p.line("%s is forgotten; %s left", c.arg(), words.Count(len(v.Rules), "learned rule"))
				}))
			}),
		}},
	}, {
		name: "rescues", summary: "list the prompts that shadow's parsers missed, and what came of them", json: true,
		example: "walle gate rescues --json",
		run:     onHost(listRescues),
	}, {
		name: "warnings", summary: "list the rescues and learned rules that failed", json: true,
		example: "walle gate warnings",
		run:     onHost(listGateWarnings),
		subs: []command{{
			name: "dismiss", args: "[ID…]", summary: "dismiss some warnings, or all of them", json: true,
			example: "walle gate warnings dismiss",
			run: onHost(func(c *call, s *site.Site) error {
				if err := action.DismissWarnings(s, c.args()...); err != nil {
					return err
				}
				v, err := view.GateWarningsOf(s)
				return errors.Join(err, show(c, v, func(p *page) { p.line("%s left", words.Count(len(v.Warnings), "warning")) }))
			}),
		}},
	}}
}

func listLearned(c *call, s *site.Site) error {
	v, err := view.LearnedOf(s)
	return errors.Join(err, show(c, v, func(p *page) {
		if len(v.Rules)+len(v.Signals) == 0 && err == nil {
			p.line("The gate has learned no rules.")
		}
		for _, r := range v.Rules {
			p.line("%s  %s, %s for %s", r.ID, r.Kind, word(p, r.State), words.About(s.Clock.Now().Sub(r.Since.Time)))
			p.field("provider", visibleOr(r.Provider, ""))
			if r.Parser == nil {
				p.field("rule", words.Visible(r.Rule))
			} else {
				p.field("opening", words.Visible(r.Parser.Opening))
				p.field("command", words.Visible(r.Parser.Command))
				p.field("question", visibleOr(r.Parser.Question, ""))
				p.field("yes", words.Visible(r.Parser.Yes))
			}
			p.field("why", visibleOr(r.Why, ""))
		}
		for _, signal := range v.Signals {
			p.line("%s  not yet a rule: %d of %d approvals by hand", signal.ID, signal.Approvals, signal.Needed)
			p.field("call", words.Visible(signal.Tool+" "+signal.Input))
		}
	}))
}

func listRescues(c *call, s *site.Site) error {
	v, err := view.RescuesOf(s)
	return errors.Join(err, show(c, v, func(p *page) {
		if len(v.Rescues) == 0 {
			if err == nil {
				p.line("No prompt has been missed.")
			}
			return
		}
		var t table
		t.row("FINGERPRINT", "PROVIDER", "GATE", "SEEN", "FAILED", "LAST", "DIAGNOSIS", "NEXT", "COMMAND")
		for _, r := range v.Rescues {
			t.row(r.Fingerprint, words.Visible(r.Provider), r.Reason, strconv.Itoa(r.Seen), strconv.Itoa(r.Failures),
				word(p, r.Outcome), visibleOr(r.Diagnosis, "–"), nextRescue(r, s), words.Line(visibleOr(r.Command, "–"), 60))
		}
		t.write(p)
	}))
}

func nextRescue(r view.Rescue, s *site.Site) string {
	switch {
	case r.Promoted:
		return "promoted"
	case r.Suppressed:
		return "suppressed"
	case !r.CooldownUntil.IsZero():
		return words.Relative(r.CooldownUntil.Time, s.Clock.Now())
	}
	return "–"
}

func listGateWarnings(c *call, s *site.Site) error {
	v, err := view.GateWarningsOf(s)
	return errors.Join(err, show(c, v, func(p *page) {
		if len(v.Warnings) == 0 && err == nil {
			p.line("The gate has no warnings.")
		}
		for _, w := range v.Warnings {
			p.line("%s  %s, %s, last %s", w.ID, w.Stage, words.Count(w.Count, "time"), words.Relative(w.LastAt.Time, s.Clock.Now()))
			p.line("  %s", words.Visible(w.Message))
			p.field("provider", visibleOr(w.Provider, ""))
			p.field("rule", visibleOr(w.Rule, ""))
		}
	}))
}

func visibleOr[S ~string](text *S, none string) string {
	if text == nil {
		return none
	}
	return cmp.Or(words.Visible(string(*text)), none)
}
