package rescue

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/hook"
	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/internal/toolrule"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// ripeKey is a record that exists while a signal waits to become a rule. Losing it
// only delays that until the hour.
const ripeKey = learned.Folder + "/ripe"

// Ripe reports whether Upkeep has a rule to learn, by one look at the disk.
func Ripe(l *ledger.Ledger) bool {
	_, err := state.Get[struct{}](l.Store, ripeKey)
	return !errors.Is(err, fs.ErrNotExist)
}

// Upkeep learns rules from approvals by hand, and retires those that no longer pass
// their checks. It reads the recipes only if there is something to check against them.
func Upkeep(l *ledger.Ledger, recipes string) error {
	var err error
	if Ripe(l) {
		err = l.Store.Delete(ripeKey) // first, so that a signal which ripens meanwhile is not missed
	}
	signals, signalsErr := learned.Signals(l).Mend()
	approvals, approvalsErr := warden.Learned(l)
	if err = errors.Join(err, signalsErr, approvalsErr, checkParsers(l)); len(signals)+len(approvals) == 0 {
		return err
	}
	set, loadErr := spec.Load(recipes, l.LastSettings())
	if loadErr != nil || len(set.Policy.Problems) > 0 { // the tick reports both, and no rule approves meanwhile
		return err
	}
	for _, rule := range slices.DeleteFunc(approvals, func(r warden.LearnedRule) bool { return !r.Active() }) {
		if why := unfit(set.Policy, rule.Rule); why != "" {
			err = errors.Join(err, withdraw(l, rules{approval: rule.ID}, why))
		}
	}
	for _, s := range signals {
		err = errors.Join(err, promote(l, set.Policy, s))
	}
	return err
}

func checkParsers(l *ledger.Ledger) error {
	all, err := learned.Parsers(l).Mend()
	for _, p := range all {
		if _, fault := p.Rule.Compile(); fault != nil && (p.State == learned.Active || p.State == learned.Candidate) {
			err = errors.Join(err, withdraw(l, rules{parser: p.ID}, fault.Detail))
		}
	}
	return err
}

// withdraw retires one rule and says so. The warning comes first, so that a crash
// cannot lose it.
func withdraw(l *ledger.Ledger, rule rules, why string) error {
	id := rule.parser + rule.approval
	if err := leaveWarning(l, learned.Warning{ID: id, Stage: learned.Upkeep, Rule: id, Message: "a learned rule was retired: " + why}); err != nil {
		return err
	}
	return retire(l, rule, why)
}

// unfit says why an approval rule would not be learned today, if so.
func unfit(p spec.Policy, text string) string {
	rule, err := toolrule.Parse(text)
	if err != nil {
		return "it does not compile: " + err.Error()
	}
	// A rule holds in any folder, so the tick's own must not colour it.
	call := hook.Call{Tool: rule.Tool, Input: rule.Pattern, Dir: "/any/folder"}
	if rule.Tool != "Bash" {
		call.Input = strings.TrimPrefix(call.Input, "/") // a rule spells the root as //
	}
	if forbids(p, call) {
		return "the Policy now stops its call"
	}
	if same, ok := gate.Learnable(gate.Policy{Escalate: true, Unblock: p.Unblock}, call); !ok || same != text {
		return "it does not name one exact call"
	}
	return ""
}

// promote uses up a signal that is ripe or too old.
func promote(l *ledger.Ledger, p spec.Policy, s learned.Signal) error {
	count := s.Recent(l.Clock.Now())
	if count > 0 && count < learned.Threshold {
		return nil
	}
	if rule, ok := learnable(p, hook.Call{Tool: s.Tool, Input: s.Input, Dir: s.Dir}); ok && count > 0 {
		if err := warden.Learn(l, rule, fmt.Sprintf("you approved it by hand %d times", count)); err != nil {
			w := learned.Warning{ID: s.ID, Stage: learned.Upkeep, Message: rule + " was not learned: " + err.Error()}
			if err := leaveWarning(l, w); err != nil {
				return err
			}
		}
	}
	return learned.Signals(l).Delete(s.ID)
}

func learnable(p spec.Policy, c hook.Call) (rule string, ok bool) {
	rule, ok = gate.Learnable(warden.Rules(p), c)
	return rule, ok && !forbids(p, c) && unfit(p, rule) == ""
}
