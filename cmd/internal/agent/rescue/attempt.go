package rescue

import (
	"context"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/rescue/pattern"
	"github.com/walle/walle/cmd/internal/agent/screen"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/state/breaker"
)

// A Result is what came of a miss. If it is Escalated, an alert is open until the
// warden is told to Settle it.
type Result struct {
	Outcome  learned.Outcome
	Prompt   *screen.Prompt // nil if none could be read
	Decision gate.Decision  // once the prompt has been judged
}

// An attempt is the handling of one miss.
type attempt struct {
	*Rescuer
	Result
	miss     screen.Miss
	terminal screen.Terminal
	frame    screen.Frame
	id       string          // the fingerprint
	before   breaker.Breaker // as the claim found it
	parser   string          // the id of the rule on trial, if one is
	stage    learned.Stage
	trouble  string // what went wrong at that stage, for a person
}

// Missed records a miss, and tries once to get it answered.
func (r *Rescuer) Missed(ctx context.Context, miss screen.Miss, t screen.Terminal) Result {
	a := &attempt{Rescuer: r, miss: miss, terminal: t, frame: t.Frame(), stage: learned.Rescuing}
	if a.Outcome = a.screened(); a.Outcome == learned.Stale {
		a.frame = screen.Frame{Lines: miss.Tail}
	}
	a.id = fingerprint(miss, a.frame, a.Prompt)
	tell, err := a.claim()
	if err != nil { // with no record, nothing would bound the retries
		r.warn(err)
		return Result{Outcome: learned.Suppressed}
	}
	if tell {
		a.tell(ctx, "it has failed before, or you have stopped it")
	}
	if a.Outcome != learned.Trying {
		return a.Result
	}
	if a.Prompt == nil {
		a.Outcome = a.refine(ctx)
	} else {
		a.Outcome = a.try(ctx, true, func(f screen.Frame) *screen.Prompt { return r.fallback(miss.Provider, f) })
	}
	a.settle(ctx)
	return a.Result
}

// screened reads the prompt if it can, and returns why to do nothing, or else Trying.
func (a *attempt) screened() learned.Outcome {
	provider, now := a.miss.Provider, a.ledger.Clock.Now()
	if _, live := screen.Read(provider, a.frame); a.miss.Stale || live == nil || live.Stale || live.Reason != a.miss.Reason {
		return learned.Stale
	}
	if fault := pattern.Readable(provider, a.frame); fault != nil && fault.Check == pattern.NotLive {
		return learned.NotLive
	}
	if _, objected := a.readByRule(provider, a.frame, func(p learned.Parser) bool { return p.Barred(now) }); objected != nil {
		return learned.Suppressed
	}
	a.Prompt = a.fallback(provider, a.frame)
	return learned.Trying
}

// claim records the sighting, and takes the one attempt if there may be one. If
// there may not, it reports whether to tell a person.
func (a *attempt) claim() (tell bool, err error) {
	screened, tail := a.Outcome, a.redactLines(a.miss.Tail)
	err = learned.Rescues(a.ledger).Put(a.id, func(r *learned.Rescue, now time.Time) {
		*r = r.Sighted(now)
		r.Fingerprint, r.Provider, r.Reason, r.Tail = a.id, words.Cut(a.miss.Provider, maxColumns), a.miss.Reason, tail
		if a.Prompt != nil {
			r.Command = a.redactCommand(*a.Prompt)
		}
		if r.Outcome, a.before = screened, r.Breaker; screened == learned.Trying {
			*r = r.Claimed(now)
		}
		*r, tell = r.Warned(now)
		a.Outcome = r.Outcome
		a.diagnose(r)
	})
	return tell, err
}

func (a *attempt) diagnose(r *learned.Rescue) {
	if d := learned.Diagnose(screen.Knows(a.miss.Provider), r.Outcome); d != "" {
		r.Diagnosis = d
	}
}

// try takes the prompt down the path of any other: the policy, and then the guarded
// keystroke. The model is asked only about a call that the policy would approve.
func (a *attempt) try(ctx context.Context, confirm bool, reread func(screen.Frame) *screen.Prompt) learned.Outcome {
	p := *a.Prompt
	q := a.Question(p, warden.FromRescue)
	if d, _ := a.warden.Explain(q); d.Decision == gate.Approve && confirm && len(a.policy.Rescue) > 0 {
		if _, refusal := a.ask(ctx, confirming); refusal != "" {
			return refusal
		}
	}
	var told bool
	if a.Decision, told = a.Judge(ctx, p, q.Source); ctx.Err() != nil {
		return learned.Stale
	}
	if a.Decision.Decision != gate.Approve {
		if !told {
			a.warn(a.warden.Alert(ctx, q, a.Decision))
		}
		return learned.Escalated
	}
	switch a.terminal.Approve(ctx, p, reread) {
	case screen.Approved:
		return learned.Approved
	case screen.StillThere:
		a.trouble = "the prompt was still there after the keystroke"
		return learned.StillThere
	case screen.UserTyping:
		return learned.UserTyping
	}
	return learned.Stale
}

// settle records the outcome, and what follows from it.
func (a *attempt) settle(ctx context.Context) {
	by, tell := rules{parser: a.parser}, false
	a.warn(learned.Rescues(a.ledger).Edit(a.id, func(r *learned.Rescue, now time.Time) {
		*r, tell = r.Settled(a.Outcome, a.before, now).Warned(now)
		if a.diagnose(r); a.parser == "" {
			*r = r.Promoted(now)
		}
		if r.Promotion.State == learned.Active {
			by.fingerprint = a.id
		}
	}))
	if a.Outcome == learned.Approved {
		a.approved(a.Decision, by)
	}
	if tell || a.Outcome.Waits() && a.stage != learned.Rescuing {
		a.warn(leaveWarning(a.ledger, learned.Warning{ID: a.id, Provider: a.miss.Provider, Stage: a.stage, Rule: a.parser, Message: a.trouble}))
	}
	if tell {
		a.tell(ctx, a.trouble)
	}
}

// tell sends word that the CLI may be waiting.
func (a *attempt) tell(ctx context.Context, why string) {
	q := warden.Question{Source: warden.FromRescue, Provider: a.miss.Provider, Session: a.Session}
	q.Call.Tool, q.Call.Input, q.Call.Dir = "prompt", a.id, a.frame.Dir
	if a.Prompt != nil {
		q.Call = a.Prompt.Call
	}
	a.warn(a.warden.Tell(ctx, q, gate.Decision{Stage: gate.StageParse, Reason: "It was not rescued: " + why + ". See `walle gate rescues`."}))
}
