package action

import (
	"cmp"
	"errors"
	"slices"

	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/ops/site"
)

// RemoveLearned forgets a learned rule of any kind, a signal, or a rescue's record.
// It may then be learned again, from the start.
func RemoveLearned(s *site.Site, id string) error {
	signal, signalErr := learned.Signals(s.Ledger).Remove(id)
	parser, parserErr := learned.Parsers(s.Ledger).Remove(id)
	rescue, rescueErr := learned.Rescues(s.Ledger).Remove(id)
	err := warden.Remove(s.Ledger, id)
	if errors.Is(err, warden.ErrNoRule) {
		if err = nil; !signal && !parser && !rescue {
			err = site.Missingf("there is no learned rule %q\n  hint: `walle gate rules` lists them", id)
		}
	}
	return cmp.Or(signalErr, parserErr, rescueErr, err)
}

// DismissWarnings removes the gate's warnings with these ids, or all if there are none.
func DismissWarnings(s *site.Site, ids ...string) error {
	shelf := learned.Warnings(s.Ledger)
	all, err := shelf.Mend()
	for _, id := range ids {
		if !slices.ContainsFunc(all, func(w learned.Warning) bool { return w.ID == id }) {
			return cmp.Or(err, site.Missingf("there is no warning %q\n  hint: `walle gate warnings` lists them", id))
		}
	}
	for _, w := range all {
		if len(ids) == 0 || slices.Contains(ids, w.ID) {
			err = errors.Join(err, shelf.Delete(w.ID))
		}
	}
	return err
}
