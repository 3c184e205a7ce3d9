package update

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/engine/tick"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/spec"
)

// Arg is the first argument that makes this executable call Main. Every release
// asks it of later ones, so neither it nor the verdict may change.
const Arg = "start-check"

const maxVerdictBytes = 8 << 20

var startTimeout = time.Minute

// A verdict is what a binary says of itself and of a site.
type verdict struct {
	Version    string            `json:"version"`
	Unreadable map[string]string `json:"unreadable"` // why, by job, record or other recipe file
}

// Main is the start-up check. Given a recipe folder and a state folder, it does
// all of a tick that only reads, and prints a verdict.
func Main(args []string, version string) (exitCode int) {
	if len(args) != 2 {
		fmt.Fprintln(os.Stderr, "walle: "+Arg+" is for `walle update` to run")
		return 2
	}
	v := verdict{Bare(version), unreadable(args[0], ledger.Open(args[1], 0))}
	if json.NewEncoder(os.Stdout).Encode(v) != nil {
		return 1
	}
	return 0
}

func unreadable(recipes string, l *ledger.Ledger) map[string]string {
	found := map[string]string{}
	note := func(what string, err error) {
		if err != nil {
			found[what] = err.Error()
		}
	}
	set, err := spec.Load(recipes, l.LastSettings())
	if note("the recipe folder", err); err == nil {
		// A job goes by its name, so that one which is broken excuses no other in its file.
		for _, j := range set.Jobs {
			if len(j.Problems) > 0 {
				note("the job "+j.Name, j.Problems[0])
			}
		}
		for _, p := range job.Unowned(set) {
			note(p.File, p)
		}
	}
	names, err := l.Names()
	note("the state folder", err)
	for _, name := range names {
		_, err := l.Record(name)
		note("the record of "+name, err)
	}
	report, err := tick.Run(context.Background(), tick.Options{Ledger: l, Recipes: recipes, DryRun: true})
	note("what a tick needs", errors.Join(err, report.Trouble))
	return found
}

// vet passes a binary that is the version it should be, and reads all that the
// outgoing one does. A recipe that was broken already is no reason to stay behind.
func (u *Updater) vet(ctx context.Context, path, version, outgoing string) error {
	v, err := u.start(ctx, path)
	if err == nil && v.Version != version {
		err = fmt.Errorf("it says that it is %.50q", v.Version)
	}
	if err == nil && len(v.Unreadable) > 0 {
		before, _ := u.start(ctx, outgoing) // one that cannot say excuses nothing
		err = v.regression(before)
	}
	if err != nil {
		return fmt.Errorf("it failed its start-up check: %w", err)
	}
	return nil
}

func (v verdict) regression(before verdict) error {
	for _, what := range slices.Sorted(maps.Keys(v.Unreadable)) {
		if _, already := before.Unreadable[what]; !already {
			return fmt.Errorf("it cannot read %s: %s", what, v.Unreadable[what])
		}
	}
	return nil
}

func (u *Updater) start(ctx context.Context, path string) (v verdict, err error) {
	said, err := proc.Output(ctx, proc.Command{Argv: []string{path, Arg, u.Recipes, u.Ledger.Store.Dir()}, Timeout: startTimeout}, maxVerdictBytes)
	switch {
	case err != nil:
		return v, err
	case json.Unmarshal([]byte(said), &v) != nil || v.Version == "":
		return v, errors.New("it does not answer as walle does")
	}
	return v, nil
}
