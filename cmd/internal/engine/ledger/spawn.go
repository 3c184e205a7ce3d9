package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

const spawnFolder = "spawns"

// A Spawn is a job that was given on the command line. Its recipe is kept here, so
// that a tick can take it up if its keeper dies.
type Spawn struct {
	Dir      string `json:"dir"`
	Recipe   string `json:"recipe"`
	Envelope string `json:"envelope,omitempty"` // its signed authority, if another run spawned it
}

// Spawn reads a spawned job.
func (l *Ledger) Spawn(name string) (Spawn, error) {
	return state.Get[Spawn](l.Store, spawnFolder+"/"+name)
}

// PutSpawn keeps a spawned job, in place of any earlier one of that name.
func (l *Ledger) PutSpawn(name string, s Spawn) error {
	if l.Fleet != nil { // or another host's tick would take it for a job whose recipe is gone
		_, err := l.Edit(name, func(r *job.Record, now time.Time) error {
			if d := r.Defined; d.OneOff && d.Host != l.Here {
				return fmt.Errorf("there is already a job named %q on %s\n  hint: choose another name", name, d.Host)
			}
			r.Define(job.Definition{Digest: job.Digest(s.Recipe), Host: l.Here, At: now, OneOff: true})
			return nil
		})
		if err != nil {
			return err
		}
	}
	return Put(l, spawnFolder+"/"+name, s)
}

// Job returns the job that a spawn describes. Giving the command was its acceptance.
func (s Spawn) Job(set *spec.Set) (*spec.Job, error) {
	j, err := set.OneOff(s.Dir, []byte(s.Recipe))
	if err == nil {
		j.RequireAcceptance, j.StaleAfter = false, 0 // it is not meant to run again
	}
	return j, err
}

// AddSpawns puts the spawned jobs in a set. A recipe of the same name wins.
func (l *Ledger) AddSpawns(set *spec.Set) { l.AddSpawnsIf(set, func(string) bool { return true }) }

// AddSpawnsIf is AddSpawns, but reads only the jobs that are wanted.
func (l *Ledger) AddSpawnsIf(set *spec.Set, wanted func(name string) bool) {
	names, _ := l.names(spawnFolder) // those that cannot be listed show as removed
	var added []*spec.Job
	for _, name := range names {
		if !wanted(name) || set.Job(name) != nil {
			continue
		}
		s, err := l.Spawn(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var j *spec.Job
		if err == nil {
			if j, err = s.Job(set); err != nil && l.ended(name) {
				j, err = retired(name, s.Dir, err)
			}
		}
		if err != nil {
			file := l.path(spawnFolder, name+".json")
			j = &spec.Job{Name: name, Kind: "Automation", File: file, Problems: []spec.Problem{{File: file, Line: 1, Message: err.Error(), Hint: "spawn it again, or delete this file"}}}
		}
		added = append(added, j)
	}
	if len(added) > 0 {
		set.Jobs = append(set.Jobs, added...)
		slices.SortFunc(set.Jobs, func(a, b *spec.Job) int { return strings.Compare(a.Name, b.Name) })
	}
}

func (l *Ledger) ended(name string) bool {
	r, err := l.Record(name)
	return err == nil && !r.Going()
}

// retired stands for a spawn that has ended and no longer loads, as when its Provider
// is gone. That is nothing for a person to fix.
func retired(name, dir string, cause error) (*spec.Job, error) {
	why := "a one-off task that has ended, and cannot run again: " + words.Line(cause.Error(), 200)
	recipe, _ := json.Marshal(struct { // it always encodes
		Name       string   `json:"name"`
		Kind       string   `json:"kind"`
		Deprecated string   `json:"deprecated"`
		Run        []string `json:"run"`
	}{name, "Automation", why, []string{"false"}})
	return Spawn{Dir: dir, Recipe: string(recipe)}.Job(spec.Empty(dir))
}
