package warden

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/state"
)

const (
	learnedKey = "gate/learned"
	maxLearned = 200 // retired ones included
)

// ErrNoRule means that no learned rule has an id.
var ErrNoRule = errors.New("there is no such learned rule")

// A LearnedRule approves one exact call that a person had approved by hand.
type LearnedRule struct {
	ID        string    `json:"id"`
	Rule      string    `json:"rule"`
	Evidence  string    `json:"evidence"`
	LearnedAt time.Time `json:"learned_at"`
	RetiredAt time.Time `json:"retired_at,omitzero"`
	Why       string    `json:"why,omitempty"` // it was retired
}

// Active reports whether the rule still approves.
func (r LearnedRule) Active() bool { return r.RetiredAt.IsZero() }

type learned struct {
	Rules []LearnedRule `json:"rules"` // oldest first
}

// LearnedID returns the id that a rule has if it is learned.
func LearnedID(rule string) string { return job.Digest(rule)[:8] }

// Learned returns the learned rules, retired ones included, oldest first.
func Learned(l *ledger.Ledger) ([]LearnedRule, error) {
	record, err := ledger.Read[learned](l, learnedKey)
	return record.Rules, err
}

// Learn adds a rule, which must hold no secret. One that is known stays as it is, so
// a retired rule does not come back until it is removed.
func Learn(l *ledger.Ledger, rule, evidence string) error {
	if err := gate.CheckRule(rule); err != nil {
		return err
	}
	return ledger.Update(l, learnedKey, func(record *learned, _ bool) error {
		if record.find(LearnedID(rule)) >= 0 {
			return state.Unchanged
		}
		if len(record.Rules) >= maxLearned {
			return fmt.Errorf("there are already %d learned rules; remove some", maxLearned)
		}
		record.Rules = append(record.Rules, LearnedRule{ID: LearnedID(rule), Rule: rule, Evidence: evidence, LearnedAt: l.Clock.Now()})
		return nil
	})
}

// Retire makes a learned rule stop approving, and keeps why.
func Retire(l *ledger.Ledger, id, why string) error {
	return editRule(l, id, func(record *learned, i int) {
		if r := &record.Rules[i]; r.Active() {
			r.RetiredAt, r.Why = l.Clock.Now(), why
		}
	})
}

// Remove forgets a learned rule.
func Remove(l *ledger.Ledger, id string) error {
	return editRule(l, id, func(record *learned, i int) { record.Rules = slices.Delete(record.Rules, i, i+1) })
}

func editRule(l *ledger.Ledger, id string, change func(*learned, int)) error {
	return ledger.Update(l, learnedKey, func(record *learned, _ bool) error {
		i := record.find(id)
		if i < 0 {
			return ErrNoRule
		}
		change(record, i)
		return nil
	})
}

func (r *learned) find(id string) int {
	return slices.IndexFunc(r.Rules, func(rule LearnedRule) bool { return rule.ID == id })
}

// activeRules has none if the record cannot be read, which can only escalate more.
func (w *Warden) activeRules() (rules []string) {
	all, err := Learned(w.ledger)
	w.warn(err)
	for _, r := range all {
		if r.Active() {
			rules = append(rules, r.Rule)
		}
	}
	return rules
}
