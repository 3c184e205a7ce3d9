package ledger

import (
	"crypto/rand"
	"maps"
	"time"

	"github.com/walle/walle/state"
)

// delegations is the key that signs envelopes, and those that have been used.
type delegations struct {
	Key   string               `json:"key"`
	Spent map[string]time.Time `json:"spent,omitempty"` // until each expires
}

const delegationsKey = "delegations"

// DelegationKey returns the key that signs envelopes, making it the first time.
func (l *Ledger) DelegationKey() (key []byte, err error) {
	err = Update(l, delegationsKey, func(d *delegations, exists bool) error {
		if exists {
			key = []byte(d.Key)
			return state.Unchanged
		}
		d.Key = rand.Text() + rand.Text()
		key = []byte(d.Key)
		return nil
	})
	return key, err
}

// SpendEnvelope records an envelope's use, and reports whether it is the first.
func (l *Ledger) SpendEnvelope(id string, expires time.Time) (fresh bool, err error) {
	err = Update(l, delegationsKey, func(d *delegations, exists bool) error {
		_, spent := d.Spent[id]
		if fresh = exists && !spent; !fresh {
			return state.Unchanged
		}
		kept := map[string]time.Time{id: expires}
		maps.DeleteFunc(d.Spent, func(_ string, until time.Time) bool { return until.Before(l.Clock.Now()) })
		maps.Copy(kept, d.Spent)
		d.Spent = kept
		return nil
	})
	return fresh, err
}
