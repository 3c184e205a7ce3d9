package doctor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/walle/walle/cmd/internal/engine/disk"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/inbox"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/invariant"
	"github.com/walle/walle/cmd/internal/ops/view"
)

const (
	backlogPatience = time.Hour
	// Below these there is too little room for long; below a hundredth of them, for the next run.
	lowBytes  = 200 << 20
	lowInodes = 5000
)

func (e *exam) ticks() Check {
	fix := "run `walle install`, or add to your crontab: " + view.CronLine(e.Site)
	at, stopped := view.LastTick(e.Site)
	with, tooNew := e.Scheduler()
	switch age := e.now.Sub(at); {
	case tooNew && (at.IsZero() || stopped):
		return ok("the tick has just been installed with " + string(with))
	case with != "" && at.IsZero():
		return found(NeedsYou, "see that "+string(with)+" is running", "the tick is installed, but none has run")
	case at.IsZero():
		return found(NeedsYou, fix, "no tick has run, so nothing is scheduled")
	case stopped:
		return found(NeedsYou, "see that cron is running, or "+fix, "the last tick was %s ago", words.About(age))
	}
	return ok("the last tick was " + words.About(e.now.Sub(at)) + " ago")
}

func (e *exam) sameVersion() Check {
	if e.tick.At.IsZero() || e.tick.Walle == e.version {
		return ok("walle " + e.version)
	}
	return found(Warning, "run `walle install` with this walle, or point your crontab at it", "ticks run walle %s, but this is %s", e.tick.Walle, e.version)
}

func (e *exam) samePath() Check {
	theirs := filepath.SplitList(e.tick.Path)
	lacking := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return slices.Contains(theirs, dir) })
	if e.tick.At.IsZero() || len(lacking) == 0 {
		return ok("no tick has lacked any of this PATH")
	}
	return found(Warning, "if a job needs a program from there, run `walle install` again, or set PATH in its `env`", "ticks have a different PATH, without %s", some(lacking))
}

func (e *exam) channels() Check {
	switch {
	case len(e.alerts.Unusable) > 0:
		return found(NeedsYou, "walle status says why; then: walle doctor --repair "+TestNotifications, "%s cannot be used", words.Count(len(e.alerts.Unusable), "channel"))
	case len(e.alerts.Channels) == 0:
		return ok("there is no channel, so ticks print alerts, for cron to mail")
	}
	return ok("alerts go to " + words.Count(len(e.alerts.Channels), "channel") + ": " + some(e.alerts.Channels))
}

func (e *exam) outbox() Check {
	if e.alerts.Pending == 0 {
		return ok("no alert is pending")
	}
	status, age := Warning, e.now.Sub(e.alerts.OldestAt.Time)
	if age > backlogPatience {
		status = NeedsYou
	} else if e.alerts.LastError == nil && age <= ledger.TickPatience {
		return ok(words.Count(e.alerts.Pending, "alert") + " pending, for the next tick")
	}
	return found(status, "walle status shows the last error; then: walle doctor --repair "+TestNotifications,
		"%s pending, the oldest for %s", words.Count(e.alerts.Pending, "alert"), words.About(age))
}

func (e *exam) deadLetters() Check {
	if e.alerts.Dead == 0 {
		return ok("there are none")
	}
	return found(NeedsYou, "mend the channel, then: walle doctor --repair "+RetryDeadNotifications+" --yes", "%s never delivered", words.Count(e.alerts.Dead, "alert"))
}

// movedState finds state whose recipe folder is gone, since that folder's jobs
// would start afresh wherever it is now.
func (e *exam) movedState() Check {
	_, justInstalled := e.Scheduler() // it may have taken this state over
	if was := e.tick.Recipes; was != "" && !disk.Same(was, e.Set.Dir) && !justInstalled {
		return found(Warning, "give each recipe folder its own --state", "this state was last ticked for the recipes in %s", was)
	}
	if left := e.LeftBehind(); left != nil {
		fix := "if those recipes moved here, run `walle install --old-state take`; otherwise delete it"
		return found(Warning, fix, "%s holds the state of %s, which is gone", left.Store.Dir(), left.Recipes)
	}
	return ok("no state has been left behind")
}

func (e *exam) disk() Check {
	var disk unix.Statfs_t
	dir := e.Store.Dir()
	for errors.Is(unix.Statfs(dir, &disk), fs.ErrNotExist) {
		dir = filepath.Dir(dir)
	}
	if err := unix.Access(dir, unix.W_OK); err != nil {
		return found(Error, "make it writable, or choose another with --state", "%s cannot be written: %v", dir, err)
	}
	return room(dir, disk)
}

func room(dir string, disk unix.Statfs_t) Check {
	free, counted := disk.Bavail*uint64(disk.Bsize), disk.Files > 0 // some file systems do not count inodes
	below := func(divisor uint64) bool { return free < lowBytes/divisor || counted && disk.Ffree < lowInodes/divisor }
	c := found(OK, "free some room, or lower retention in Settings", "%d MiB and %d inodes are free under %s", free>>20, disk.Ffree, dir)
	switch {
	case below(100):
		c.Status = Error
	case below(1):
		c.Status = Warning
	default:
		c.Fix = nil
	}
	return c
}

func (e *exam) quarantine() Check {
	if names := e.those(func(p patient) bool { return p.Damage != nil }); len(names) > 0 {
		return found(NeedsYou, "walle doctor --repair "+RestoreState, "held by a damaged record: %s", some(names))
	}
	copies, err := e.Store.Quarantined()
	if err != nil {
		return found(Error, "make the state folder readable", "%v", err)
	} else if len(copies) == 0 {
		return ok("no record has been set aside")
	}
	status := Warning
	items, _ := e.Inbox() // the invariants report what cannot be read
	if slices.ContainsFunc(items, func(i inbox.Item) bool {
		return i.ID == job.ConditionID(i.Job, event.CorruptRecord) && e.Set.Job(i.Job) != nil
	}) {
		status = NeedsYou
	}
	return found(status, "look at them, then delete them", "%s set aside in %s", words.Count(len(copies), "record"), filepath.Dir(copies[0]))
}

func (e *exam) invariants() Check {
	violations := invariant.Check(e.Site, invariant.Recent)
	if len(violations) == 0 {
		return ok("all hold")
	}
	var details []string
	for _, v := range violations {
		details = append(details, v.String())
	}
	return found(Error, "walle doctor --repair "+RestoreState+"; if that does not mend it, keep the state folder and report a bug", "%s", some(details))
}
