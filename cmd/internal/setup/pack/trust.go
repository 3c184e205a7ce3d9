package pack

import (
	"slices"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/setup/signature"
)

const keyringKey = "trusted-keys"

// A Keyring is the publishers whom a person trusts. It is kept in the state, so no
// commit can add to it, and apart from acceptances, on which it has no effect.
type Keyring struct {
	Keys []string `json:"keys"`
}

// Trusted reads the Keyring.
func Trusted(l *ledger.Ledger) (Keyring, error) {
	return ledger.Read[Keyring](l, keyringKey)
}

// Has reports whether a key is trusted. It goes by the whole key, since an id can be copied.
func (k Keyring) Has(key signature.Key) bool { return slices.Contains(k.Keys, key.String()) }

// SetTrust adds a key to the Keyring, or takes it out.
func SetTrust(l *ledger.Ledger, key signature.Key, trusted bool) error {
	return ledger.Update(l, keyringKey, func(k *Keyring, _ bool) error {
		k.Keys = slices.DeleteFunc(k.Keys, func(other string) bool { return other == key.String() })
		if trusted {
			k.Keys = append(k.Keys, key.String())
		}
		return nil
	})
}
