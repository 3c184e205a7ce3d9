package tick

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/engine/git"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/proc"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/spec"
	"github.com/walle/walle/state"
)

// enter reports to the fleet that Settings name, or that this host is still in.
// An error means that nothing may start.
func (t *tick) enter(ctx context.Context, s spec.Settings) (err error) {
	t.report.Settings = s
	if t.DryRun {
		if t.Ledger.Fleet == nil {
			t.Ledger = t.Ledger.In(t.Ledger.Membership(s))
		}
		return t.Ledger.InForce()
	}
	if t.Ledger, err = t.Ledger.Follow(s); errors.Is(err, ledger.ErrNotJoined) {
		return t.Ledger.WhyNotJoined(s)
	} else if err != nil || t.Ledger.Fleet == nil {
		return err
	}
	if t.revision, err = RevisionOf(ctx, t.Recipes, t.Ledger.LastTick().Revision); err != nil {
		t.warn("git cannot tell which commit the recipes are at, so the last one known stands: " + words.Line(err.Error(), 300))
	}
	warning, err := t.Ledger.CheckIn(t.arrival(), zoneOf(s))
	if s.Fleet == nil && err == nil {
		t.warn("the Settings name no fleet, but this host is still in one; update its recipes, or end the fleet with `walle fleet pull`")
	}
	if warning != "" {
		t.warn(warning)
	}
	return err
}

// askAgain is how long a loop waits for a store that was out of reach or closed. Such
// a tick knows of no job's next slot, so the loop would otherwise sleep out the minute.
const askAgain = 5 * time.Second

// standDown tells people directly why nothing starts, since the outbox is in the store.
func (t *tick) standDown(ctx context.Context, why error) {
	if t.trouble(why); t.DryRun {
		return
	}
	arrival := t.arrival()
	if t.Ledger.Fleet != nil {
		arrival.Barred = why.Error()
		t.plan(t.Ledger.Clock.Now().Add(askAgain))
	}
	_, err := t.Ledger.Ticked(arrival)
	t.trouble(errors.Join(err, t.Ledger.KeepSettings(t.report.Settings)))
	t.storeFailed(ctx)
}

// RevisionOf returns the commit that a recipe folder has checked out, if git knows of one.
// If git fails, last stands: to have none would put this host behind the others.
func RevisionOf(ctx context.Context, dir string, last job.Revision) (r job.Revision, err error) {
	revList := func(args ...string) ([]string, error) {
		argv, env := append(git.Argv("rev-list"), args...), append(git.Env(os.Environ()), "LC_ALL=C")
		out, err := proc.Output(ctx, proc.Command{Argv: argv, Dir: dir, Env: env, Timeout: 10 * time.Second}, 1<<10)
		return strings.Fields(out), err
	}
	head, err := revList("--max-count=1", "--timestamp", "--ignore-missing", "HEAD", "--")
	failure, started := errors.AsType[proc.Failure](err)
	switch {
	case err == nil && len(head) != 2, strings.Contains(failure.Said, "not a git repository"):
		return r, nil
	case err != nil && !started && last.Commit == "": // a fleet needs no git
		return r, nil
	case err != nil:
		return last, err
	}
	count, err := revList("--count", head[1], "--")
	if err != nil {
		return last, err
	}
	seconds, _ := strconv.ParseInt(head[0], 10, 64)
	r.Commit, r.At = head[1], time.Unix(seconds, 0).UTC()
	r.Count, _ = strconv.Atoi(strings.Join(count, ""))
	return r, nil
}

// zoneOf describes this host's own time zone, if schedules are read in it.
func zoneOf(s spec.Settings) string {
	if s.Timezone != "" {
		return ""
	}
	offset := func(month time.Month) string {
		return time.Date(2026, month, 1, 0, 0, 0, 0, time.Local).Format("-07:00")
	}
	return offset(time.January) + " " + offset(time.July)
}

// deliverKept publishes the results that keepers could not, before their runs can be taken for lost.
func (t *tick) deliverKept() {
	if t.Ledger.Fleet == nil {
		return
	}
	kept, err := t.Ledger.Unpublished()
	t.trouble(err)
	for _, k := range kept {
		if proc.Identity(k.Live.Keeper).Alive() { // it is still trying
			continue
		}
		if _, _, err := t.Ledger.Deliver(k); !errors.Is(err, state.ErrHeld) {
			t.trouble(wrap(k.Live.Job, err))
		}
	}
}

// setOwn makes these the conditions of walle itself that hold. In a fleet they are this
// host's, and those of the others stand until they say otherwise; any may say that one is silent.
func (t *tick) setOwn(own, common map[string]event.Condition) {
	l := t.Ledger
	hosts, _ := l.Hosts() // the write fails too
	t.trouble(l.StepSystem(func(s *ledger.System, now time.Time) {
		holding := map[string]event.Condition{}
		maps.Copy(holding, common)
		for id, c := range own {
			if l.Fleet != nil {
				id, c.Message = job.Instance(id, l.Here), "on "+l.Here+": "+c.Message
			}
			holding[id] = c
		}
		for _, id := range []string{silentID(l.Here), ledger.DeadLettersID} {
			if c, raised := s.Raised[id]; raised && l.Fleet != nil && t.catalog == nil { // without recipes it has not looked
				holding[id] = c
			}
		}
		for _, h := range slices.DeleteFunc(slices.Clone(hosts), func(h ledger.Host) bool { return h.Name == l.Here }) {
			if h.Silent {
				holding[silentID(h.Name)] = silent(h)
			}
			for id, c := range s.Raised {
				if strings.HasSuffix(id, job.Instance("", h.Name)) {
					holding[id] = c
				}
			}
		}
		s.Set(event.Owner{}, holding, now)
	}))
}

func silentID(host string) string { return job.Instance(event.Self+".silent", host) }

func silent(h ledger.Host) event.Condition {
	return event.Condition{
		Type: event.HostSilent, Inbox: true, Next: "walle fleet",
		Message: fmt.Sprintf("host %s has not ticked since %s; if it is gone for good, run `walle fleet forget %[1]s`", h.Name, words.Time(h.At)),
	}
}
