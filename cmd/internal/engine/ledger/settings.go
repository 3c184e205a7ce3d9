package ledger

import (
	"bytes"
	"encoding/json"

	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// settingsKey is the one record that holds a recipe's words unmasked, secrets
// included, since it must stand in for that recipe.
const settingsKey = "last-valid-settings"

// LastSettings returns the Settings that the last tick had in force, or nil if they are not known.
func (l *Ledger) LastSettings() *spec.Settings {
	s, err := state.Get[spec.Settings](l.Store, settingsKey)
	if err != nil {
		return nil
	}
	return &s
}

// SettingsRevision changes whenever LastSettings may have.
func (l *Ledger) SettingsRevision() state.Revision { return state.Stamp(l.path(settingsKey + ".json")) }

// KeepSettings stores the Settings in force, if they differ from the last.
func (l *Ledger) KeepSettings(s spec.Settings) error {
	if last := l.LastSettings(); last != nil && sameJSON(*last, s) {
		return nil
	}
	return Put(l, settingsKey, s)
}

// KeepPolicyFile is KeepSettings for a caller that is not a tick, and so must not replace
// what a tick has kept, but for the Policy's place.
func (l *Ledger) KeepPolicyFile(s spec.Settings) error {
	if last := l.LastSettings(); last != nil && last.PolicyFile == s.PolicyFile {
		return nil
	}
	return Update(l, settingsKey, func(stored *spec.Settings, exists bool) error {
		if stored.PolicyFile = s.PolicyFile; !exists {
			*stored = s
		}
		return nil
	})
}

func sameJSON[T any](a, b T) bool {
	textA, _ := json.Marshal(a)
	textB, _ := json.Marshal(b)
	return bytes.Equal(textA, textB)
}
