package rescue

import (
	"errors"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/screen"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/state"
)

// rightAfter is how long after an approval Ctrl-C is taken as an objection to it.
const rightAfter = 10 * time.Second

// rules holds the ids of the learned rules that had a part in an approval.
type rules struct{ parser, fingerprint, approval string }

// An approval is a keystroke of walle's, and the rules behind it.
type approval struct {
	by rules
	at time.Time
}

// Approved notes that the prompt which Read found in f was approved by a keystroke of walle's.
func (r *Rescuer) Approved(provider string, f screen.Frame, d gate.Decision) {
	_, _, by := r.read(provider, f)
	r.approved(d, by)
}

func (r *Rescuer) approved(d gate.Decision, by rules) {
	if d.Stage == warden.StageLearned {
		by.approval = warden.LearnedID(d.Rule)
	}
	r.latest = approval{by, r.ledger.Clock.Now()}
}

// Interrupted notes that the user pressed Ctrl-C, some time ago. If that was right after
// the latest approval, it retires the learned rules that had a part in it.
func (r *Rescuer) Interrupted(ago time.Duration) {
	if r.ledger.Clock.Now().Add(-ago).Sub(r.latest.at).Abs() <= rightAfter {
		r.warn(retire(r.ledger, r.latest.by, learned.Interrupted))
	}
	r.latest = approval{}
}

func retire(l *ledger.Ledger, by rules, why string) (err error) {
	retired := learned.Standing{State: learned.Retired, Since: l.Clock.Now(), Why: why}
	if by.parser != "" {
		err = learned.Parsers(l).Edit(by.parser, func(p *learned.Parser, _ time.Time) { p.Standing = retired })
	}
	if by.fingerprint != "" {
		err = errors.Join(err, learned.Rescues(l).Edit(by.fingerprint, func(r *learned.Rescue, _ time.Time) { r.Promotion = retired }))
	}
	if by.approval != "" {
		if failed := warden.Retire(l, by.approval, why); !errors.Is(failed, warden.ErrNoRule) {
			err = errors.Join(err, failed)
		}
	}
	return err
}

// ApprovedByHand notes that a person said yes to a prompt that had been escalated.
// A call that is in any doubt, or that holds a secret, teaches nothing.
func (r *Rescuer) ApprovedByHand(p screen.Prompt, d gate.Decision) {
	if d.Decision != gate.Escalate || d.Stage == gate.StageBlocklist || d.Stage == gate.StageRules ||
		p.Cut || len(p.Others) > 0 || len(p.Call.Input) > maxCommand || r.redact(p.Call.Input) != p.Call.Input {
		return
	}
	rule, ok := learnable(r.policy, p.Call)
	if !ok {
		return
	}
	id, ripe := warden.LearnedID(rule), false
	known, err := warden.Learned(r.ledger)
	if r.warn(err); slices.ContainsFunc(known, func(k warden.LearnedRule) bool { return k.ID == id }) {
		return // it was retired, and stays so
	}
	r.warn(learned.Signals(r.ledger).Put(id, func(s *learned.Signal, now time.Time) {
		*s = s.Approved(now)
		s.ID, s.Tool, s.Input, s.Dir = id, p.Call.Tool, p.Call.Input, p.Call.Dir
		ripe = s.Recent(now) >= learned.Threshold
	}))
	if ripe {
		r.warn(state.Update(r.ledger.Store, ripeKey, func(*struct{}, bool) error { return nil }))
	}
}
