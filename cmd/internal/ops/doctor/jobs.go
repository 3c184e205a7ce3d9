package doctor

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/engine/inspect"
	"github.com/walle/walle/cmd/internal/engine/keeper"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/action"
	"github.com/walle/walle/cmd/internal/ops/view"
)

// expiryNotice is how long before credentials expire doctor starts to say so.
const expiryNotice = 14 * 24 * time.Hour

func (e *exam) recipes() Check {
	if len(e.Set.Problems) == 0 {
		return ok(words.Count(len(e.Set.Jobs), "job") + ", all valid")
	}
	var places []string
	for _, p := range e.Set.Problems {
		places = append(places, fmt.Sprintf("%s:%d", p.File, p.Line))
	}
	return found(NeedsYou, "walle validate", "%s: %s", words.Count(len(places), "problem"), some(places))
}

func (e *exam) overdue() Check {
	late := e.those(func(p patient) bool {
		if p.Aside == job.Elsewhere { // it is as late there as it would be here
			p.Aside = ""
		}
		d := job.Decide(p.Job, &p.Record, e.now)
		return d.Run && e.now.Sub(d.Since) > ledger.TickPatience && p.Breaker.Failures == 0
	})
	if len(late) == 0 {
		return ok("no job is overdue")
	}
	return found(Warning, "see that ticks arrive and max_parallel is enough: walle status "+late[0], "due but not started: %s", some(late))
}

func (e *exam) failing() Check {
	names := e.those(func(p patient) bool {
		return (p.State == job.Failing || p.State == job.Recovering) && !view.Finished(p.Job, p.Record)
	})
	if len(names) == 0 {
		return ok("no job is failing")
	}
	return found(Warning, "walle status "+names[0], "failing, and still being tried: %s", some(names))
}

func (e *exam) exhausted() Check {
	names := e.those(func(p patient) bool { return p.Breaker.Exhausted() && !p.Off })
	if len(names) == 0 {
		return ok("no job has run out of probes")
	}
	return found(NeedsYou, "mend the cause, then: walle probe "+names[0], "out of probes: %s", some(names))
}

// testRequirements finds the jobs that could not start in this environment.
func (e *exam) testRequirements(ctx context.Context, probe bool) {
	var probes sync.WaitGroup
	seats := make(chan struct{}, e.Set.Settings.MaxParallel)
	for i := range e.jobs {
		p := &e.jobs[i]
		if !action.MayCheck(p.Job, p.Record) {
			continue
		}
		if p.unmet = inspect.Missing(p.Job, e.now) != ""; probe && !p.unmet && !p.Job.Requires.Check.IsZero() {
			seats <- struct{}{}
			probes.Go(func() {
				p.unmet = action.Check(ctx, e.Site, p.Job, job.Checks{Requires: true}) != nil
				<-seats
			})
		}
	}
	probes.Wait()
}

func (e *exam) needsSetup() Check {
	if names := e.those(func(p patient) bool { return p.SetupNeeded() != "" && !p.Off }); len(names) > 0 {
		return found(NeedsYou, "see what is missing: walle status "+names[0], "needing setup: %s", some(names))
	}
	if names := e.those(func(p patient) bool { return p.unmet }); len(names) > 0 && len(e.HostNames()) > 1 {
		return ok("left to other hosts, as their requirements are unmet here: " + some(names))
	} else if len(names) > 0 {
		return found(Warning, "see what is missing: walle doctor --repair "+ReprobeWorkers, "requirements unmet here, though no tick has found so yet: %s", some(names))
	}
	return ok("no job needs setup")
}

func (e *exam) credentials() Check {
	within := func(d time.Duration) (names []string) {
		for _, p := range e.jobs {
			if p.Job != nil && !p.Off && !p.Job.Requires.Expires.IsZero() && p.Job.Requires.Expires.Sub(e.now) <= d {
				names = append(names, p.Job.Name+" ("+words.Relative(p.Job.Requires.Expires, e.now)+")")
			}
		}
		return names
	}
	const fix = "renew them, and update requires.expires"
	if names := within(0); len(names) > 0 {
		return found(NeedsYou, fix, "expired: %s", some(names))
	}
	if names := within(expiryNotice); len(names) > 0 {
		return found(Warning, fix, "expiring: %s", some(names))
	}
	return ok("none expires within " + words.Duration(expiryNotice))
}

func (e *exam) lostRuns() Check {
	var lost []string
	for _, p := range e.jobs {
		if keeper.IsLost(e.Ledger, p.Record) {
			lost = append(lost, p.Live.ID())
		}
	}
	if len(lost) == 0 {
		return ok("every live run has its keeper")
	}
	return found(Warning, "the next tick recovers them, or: walle doctor --repair "+ReprobeWorkers, "without a keeper: %s", some(lost))
}

func (e *exam) recovery() Check {
	runs, _ := e.items(true)
	if len(runs) == 0 {
		return ok("no run waits for recovery")
	}
	return found(NeedsYou, "walle recovery show "+runs[0], "waiting for your finding: %s", some(runs))
}

func (e *exam) inbox() Check {
	_, ids := e.items(false)
	if len(ids) == 0 {
		return ok("nothing else waits for you")
	}
	return found(NeedsYou, "walle inbox", "waiting for you: %s", some(ids))
}

// items returns the inbox items that are, or are not, about an uncertain run.
func (e *exam) items(uncertain bool) (runs, ids []string) {
	items, _ := e.Inbox() // the invariants report what cannot be read
	for _, item := range items {
		if uncertain == (item.Run != "" && (item.Type == event.NeedsYou || item.Type == event.Held)) {
			runs, ids = append(runs, item.Run), append(ids, item.ID)
		}
	}
	return runs, ids
}
