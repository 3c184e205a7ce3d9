package rescue

import (
	"context"
	"time"

	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/rescue/pattern"
	"github.com/walle/walle/cmd/internal/agent/screen"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/words"
)

// refine gets a rule for a prompt that nothing could read, and puts it on trial.
func (a *attempt) refine(ctx context.Context) learned.Outcome {
	if fault := pattern.Readable(a.miss.Provider, a.frame); fault != nil {
		a.trouble = fault.Detail
		return learned.Unparsed
	}
	if len(a.policy.Rescue) == 0 {
		a.trouble = "no command could be read, and the Policy names no model to propose a rule"
		return learned.Unparsed
	}
	e := newEvent(a.miss)
	outcome := a.evaluate(ctx, &e)
	e.Outcome = outcome
	a.report(ctx, e)
	return outcome
}

func (a *attempt) evaluate(ctx context.Context, e *event) learned.Outcome {
	unproven := func(p learned.Parser) bool { return p.State == learned.Candidate }
	if rule, prompt := a.readByRule(a.miss.Provider, a.frame, unproven); prompt != nil {
		e.describe(reply{Rule: &rule.Rule})
		a.parser, a.Prompt, e.Validation = rule.ID, prompt, passed
		return a.rerun(ctx, rule.Rule, true)
	}
	a.stage = learned.Proposal
	answer, refusal := a.ask(ctx, proposing)
	if e.describe(answer); refusal != "" {
		return refusal
	} else if answer.Rule == nil {
		a.trouble = "the model proposed no rule"
		return learned.Unparsed
	}
	a.stage = learned.Validation
	if fault := a.validate(*answer.Rule); fault != nil {
		a.trouble, e.Validation = "the proposed rule was refused: "+fault.Detail, fault.Check
		return learned.Unparsed
	}
	e.Validation = passed
	return a.rerun(ctx, *answer.Rule, false)
}

// validate checks a proposal on the frame that it was made for, and stores it either way.
func (a *attempt) validate(rule pattern.Rule) *pattern.Fault {
	prompt, fault := a.readWith(rule, a.miss.Provider, a.frame)
	kept := rule
	for _, expr := range []*string{&kept.Opening, &kept.Command, &kept.Question, &kept.Yes} {
		*expr = words.Cut(a.redact(*expr), pattern.MaxLength)
	}
	if fault == nil && kept != rule {
		fault = &pattern.Fault{Check: pattern.NotNarrow, Detail: "it holds what may be a secret"}
	}
	standing := learned.Standing{State: learned.Candidate}
	if fault == nil {
		a.Prompt = prompt
	} else {
		standing = learned.Standing{State: learned.Failed, Why: fault.Detail}
	}
	a.parser = learned.ParserID(a.miss.Provider, rule)
	a.warn(learned.Parsers(a.ledger).Put(a.parser, func(p *learned.Parser, now time.Time) {
		// A rule that has stood on other frames is not undone by one that it does not fit.
		if standing.Since = now; p.State != learned.Active && !p.Barred(now) {
			*p = learned.Parser{ID: a.parser, Provider: a.miss.Provider, Fingerprint: a.id, Rule: kept, Standing: standing}
		}
	}))
	return fault
}

// rerun proves a rule by a keystroke that works. Where none was sent, as after an
// escalation, it stays a candidate for the next such prompt.
func (a *attempt) rerun(ctx context.Context, rule pattern.Rule, confirm bool) learned.Outcome {
	a.stage = learned.Rerun
	outcome := a.try(ctx, confirm, func(f screen.Frame) *screen.Prompt {
		prompt, _ := a.readWith(rule, a.miss.Provider, f)
		return prompt
	})
	a.warn(learned.Parsers(a.ledger).Edit(a.parser, func(p *learned.Parser, now time.Time) {
		switch {
		case p.State != learned.Candidate:
		case outcome == learned.Approved:
			p.Standing = learned.Standing{State: learned.Active, Since: now}
		case outcome == learned.StillThere:
			p.Standing = learned.Standing{State: learned.Failed, Since: now, Why: a.trouble}
		}
	}))
	return outcome
}

func leaveWarning(l *ledger.Ledger, next learned.Warning) error {
	return learned.Warnings(l).Put(next.ID, func(w *learned.Warning, now time.Time) { *w = w.Again(next, now) })
}
