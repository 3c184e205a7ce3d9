package install

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/walle/walle/cmd/internal/engine/clock"
	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/setup/crontab"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// A Removal is what an uninstall did.
type Removal struct {
	With     *Scheduler `json:"with"`     // nil if no tick was installed
	Restored int        `json:"restored"` // how many crontab lines run again
	Backups  []string   `json:"backups"`
}

// Uninstall stops the ticks, and gives back to cron the lines that were taken from it.
// Those are known by their marks, so it can mend a crontab even without the Record,
// and when open, which loads the Record's recipes, returns nil.
func Uninstall(ctx context.Context, home string, c clock.Clock, open func(Record) (*ledger.Ledger, *spec.Set)) (Removal, error) {
	r := Removal{Backups: []string{}}
	was, err := Installed(home)
	if err != nil {
		return r, err
	}
	if was.Replaced {
		AvoidTurnOfMinute(ctx, c)
	}
	old, err := crontab.Own(ctx)
	if err != nil && (was.With == Cron || was.Replaced) { // others may have chosen a timer because cron is denied them
		return r, err
	}
	table := old.WithoutTick()
	if was.With == "" && len(table) < len(old) {
		was.With = Cron
	}
	l, set := open(was)
	if set != nil {
		table = table.WithoutCopies(set)
	}
	table, restored := table.Revived()
	if r.Restored = restored; was.With != "" {
		r.With = &was.With
	}
	// The lines come first, so that a failure leaves every job with one scheduler: ticks yield to them.
	if r.Backups, err = saveCrontab(ctx, home, old, table, r.Backups); err != nil || was.Recipes == "" {
		return r, err
	}
	if set != nil && was.Replaced {
		_, _ = FollowCrontab(l, set, table) // only for status: any later tick asks the crontab itself
	}
	if err := was.stop(ctx, Record{}); err != nil {
		return r, err
	}
	return r, state.Open(home).Delete(recordKey)
}

// stop undoes what r has and its successor has not, outside the crontab.
func (r Record) stop(ctx context.Context, successor Record) error {
	if r.With != successor.With {
		if err := r.unschedule(ctx); err != nil {
			return err
		}
	}
	return r.tidy(ctx, successor)
}

func (r Record) unschedule(ctx context.Context) error {
	switch r.With {
	case Launchd:
		return unloadAgent(ctx)
	case Systemd:
		if slices.ContainsFunc(r.Files, disk.Exists) { // systemctl refuses a timer that is gone
			return systemctl(ctx, "disable", "--now", timerName)
		}
	}
	return nil
}

func (r Record) tidy(ctx context.Context, successor Record) error {
	err := r.removeFiles(successor)
	if r.With == Systemd && successor.With != Systemd {
		if err = errors.Join(err, systemctl(ctx, "daemon-reload")); r.Lingered {
			err = errors.Join(err, stopLingering(ctx))
		}
	}
	return err
}

func (r Record) removeFiles(successor Record) error {
	for _, path := range r.Files {
		if !slices.Contains(successor.Files, path) {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}
