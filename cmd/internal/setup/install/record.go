// Package install has the machine's scheduler call the tick, and undoes that. It
// must keep every crontab line that is not its own, and let no slot run under both
// cron and walle as it hands a job over.
package install

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/walle/walle/state"
)

const recordKey = "installed"

// A Record is what has been installed for a user. It lies in walle's own folder,
// and leads commands to the recipes from wherever they are run.
type Record struct {
	With     Scheduler `json:"with"`
	At       time.Time `json:"at"`
	Recipes  string    `json:"recipes"`
	State    string    `json:"state,omitempty"`    // unless it is the recipe folder's usual one
	Files    []string  `json:"files,omitempty"`    // written for the scheduler
	Replaced bool      `json:"replaced,omitempty"` // crontab lines have been commented out
	Lingered bool      `json:"lingered,omitempty"` // it was walle that turned systemd's lingering on
}

// Installed reads the record in walle's own folder. It is zero if there is none.
func Installed(home string) (Record, error) {
	r, err := state.Get[Record](state.Open(home), recordKey)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Record{}, fmt.Errorf("%w\n  hint: delete %s, then run `walle install` again", err, filepath.Join(home, recordKey+".json"))
	}
	return r, nil
}

func (r Record) save(home string) error {
	return state.Update(state.Open(home), recordKey, func(stored *Record, _ bool) error {
		*stored = r
		return nil
	})
}
