package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/setup/crontab"
	"github.com/walle/walle/spec"
)

// A Result is what an install did.
type Result struct {
	Plan
	Replaced []string `json:"replaced"`  // the jobs whose crontab lines were commented out
	WithCron []string `json:"with_cron"` // those that are off, since their lines still run
	Backups  []string `json:"backups"`
	Warnings []string `json:"warnings"`
}

type installer struct {
	Result
	ledger *ledger.Ledger
	set    *spec.Set
	was    Record

	readable bool // the crontab is
}

// Install carries out a plan, in the place of any earlier one. With replace, it
// comments out the lines of the user's crontab that have become jobs of set.
func Install(ctx context.Context, p Plan, l *ledger.Ledger, set *spec.Set, replace bool) (Result, error) {
	was, err := Installed(p.home)
	if err != nil {
		return Result{}, err
	}
	in := &installer{Result: Result{p, []string{}, []string{}, []string{}, []string{}}, ledger: l, set: set, was: was}
	old, table, err := in.crontabs(ctx, replace)
	if err != nil {
		return Result{}, err
	}
	// The new scheduler comes first, so that a failure leaves every job with the old.
	now := Record{With: p.With, At: l.Clock.Now(), Recipes: p.tick.Recipes, State: p.tick.State, Replaced: was.Replaced || len(in.Replaced) > 0}
	if err := in.start(ctx, &now); err != nil {
		return Result{}, err
	}
	if in.Backups, err = saveCrontab(ctx, p.home, old, table, in.Backups); err != nil {
		return Result{}, errors.Join(err, now.stop(ctx, was))
	}
	if in.readable {
		left, err := FollowCrontab(l, set, table)
		if in.WithCron = append(in.WithCron, left...); err != nil {
			in.warn("the next tick will take over the lines that were commented out: %v", err)
		}
	}
	if err := was.stop(ctx, now); err != nil {
		in.warn("the tick under %s may still be scheduled: %v", was.With, err)
	}
	in.warnOfLines(table)
	return in.Result, now.save(p.home)
}

// crontabs returns the user's crontab as it is, and as it is to be. It leaves to cron the
// jobs whose lines are live, so that the slot in which they change hands is known to be cron's.
func (in *installer) crontabs(ctx context.Context, replace bool) (old, table crontab.Table, err error) {
	if replace {
		AvoidTurnOfMinute(ctx, in.ledger.Clock)
	}
	old, err = crontab.Own(ctx)
	if in.readable = err == nil; in.readable {
		_, err = FollowCrontab(in.ledger, in.set, old)
	} else if in.With != Cron && in.was.With != Cron && !replace {
		err = nil // this scheduler has no use for it
	}
	if table = old.WithoutTick(); in.CronLine != nil {
		table = old.WithTick(*in.CronLine)
	}
	if replace && err == nil {
		table = table.WithoutCopies(in.set)
		in.retire(table)
	}
	return old, table, err
}

func (in *installer) warnOfLines(table crontab.Table) {
	for _, line := range table.OtherTicks() {
		in.warn("line %d of your crontab runs a tick too; remove it if it is for the same recipes", line)
	}
	if lines := table.Abandoned(in.set); len(lines) > 0 {
		in.warn("nothing runs the lines %v of your crontab, as no recipe here stands for them; take `#walle# ` off any that cron should have back", lines)
	}
}

// WouldReplace returns the lines of the user's crontab that Install would comment out.
func WouldReplace(ctx context.Context, l *ledger.Ledger, set *spec.Set) (lines []string, err error) {
	old, err := crontab.Own(ctx)
	table := slices.Clone(old)
	(&installer{ledger: l, set: set}).retire(table)
	for i, line := range old {
		if table[i] != line {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines, err
}

func (in *installer) warn(format string, args ...any) {
	in.Warnings = append(in.Warnings, fmt.Sprintf(format, args...))
}

// retire comments out in table the lines whose jobs walle can run.
func (in *installer) retire(table crontab.Table) {
	twins, strangers := table.Twins(in.set)
	for _, twin := range twins {
		if idle := in.whyIdle(twin.Job); idle != "" {
			in.warn("%s is %s, so line %d of your crontab is left to cron", twin.Job.Name, idle, twin.Line)
			continue
		}
		table.Retire(twin.Line)
		in.Replaced = append(in.Replaced, twin.Job.Name)
	}
	if len(strangers) > 0 {
		in.warn("the lines of these jobs are not in your crontab; if cron has them elsewhere, remove them there: %s", strings.Join(strangers, ", "))
	}
}

// whyIdle returns the state that would keep walle from running a job even without its line, or "".
func (in *installer) whyIdle(j *spec.Job) job.State {
	r, _, err := in.ledger.Rehearse(j.Name, func(r *job.Record, now time.Time) error {
		r.WithCron = false
		return in.ledger.Observe(ledger.About(j), r, now)
	})
	if err != nil {
		return "unreadable"
	}
	if slices.Contains([]job.State{job.Invalid, job.Disabled, job.Deprecated, job.Unaccepted, job.Held}, r.State) {
		return r.State
	}
	return ""
}

// start writes the plan's files and has its scheduler take them up.
func (in *installer) start(ctx context.Context, now *Record) (err error) {
	for _, f := range in.Files {
		if old, err := os.ReadFile(f.Path); err == nil && string(old) != f.Text {
			if in.Backups, err = backUp(in.home, f.Path, string(old), in.Backups); err != nil {
				return err
			}
		}
		if err := f.write(); err != nil {
			return err
		}
		now.Files = append(now.Files, f.Path)
	}
	switch in.With {
	case Launchd:
		err = loadAgent(ctx, in.Files[0].Path)
	case Systemd:
		if err = startTimer(ctx); err == nil {
			turnedOn, err := linger(ctx)
			if now.Lingered = turnedOn || in.was.Lingered; err != nil {
				in.warn("%v", err)
			}
		}
	}
	if err != nil {
		return errors.Join(err, now.removeFiles(in.was))
	}
	return nil
}
