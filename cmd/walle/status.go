package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
	"github.com/walle/walle/spec"
)

func statusCommand() command {
	return command{
		name: "status", args: "[NAME…]", summary: "show every job's health, or why one did not run and what happens next", json: true,
		about:   "A one-off job leaves the list a day after it ends, or when you disable it, unless it is in the\ninbox. It still answers to its name.",
		example: "walle status backup",
		run: onSite(func(c *call, s *site.Site) error {
			v, err := view.StatusOf(s, c.args()...)
			if err != nil {
				return err
			}
			return show(c, v, func(p *page) {
				writeTicks(p, s, v)
				if len(c.args()) == 0 {
					if writeJobTable(p, v); v.Fleet != nil {
						writeHosts(p, v.Fleet, v.At.Time, nil)
					}
				} else {
					for _, j := range v.Jobs {
						writeJob(p, v, j)
					}
				}
				writeSurroundings(p, v)
			})
		}),
	}
}

func writeTicks(p *page, s *site.Site, v view.Status) {
	with, tooNew := s.Scheduler()
	switch {
	case v.Barred != nil:
		p.line("%s %s\n", p.in(bad, "NOTHING STARTS ON THIS HOST:"), strings.Replace(*v.Barred, ", so nothing starts", "", 1))
		return
	case tooNew && (v.TicksStopped || v.LastTickAt.IsZero()):
		p.line("The tick has just been installed with %s, and comes at the turn of the minute.\n", with)
		return
	case v.TicksStopped:
		p.line("%s The last tick was %s, so no job is being run.", p.in(bad, "TICKS HAVE STOPPED."), words.Relative(v.LastTickAt.Time, v.At.Time))
	case v.LastTickAt.IsZero():
		p.line("%s No job runs until one does.", p.in(bad, "NO TICK HAS RUN YET."))
	case v.LastTickAt.Sub(v.At.Time) > ledger.TickPatience:
		p.line("%s It ran under --now, or a clock that was ahead.", p.in(bad, "THE LAST TICK IS IN THE FUTURE."))
	default:
		return
	}
	if left := s.LeftBehind(); left != nil {
		p.line("The state of %s, which is gone, has these jobs' history: `walle install` offers to take it over.", left.Recipes)
	}
	if with != "" {
		p.line("The tick was installed with %s. See that it is running, or run `walle install` again.\n", with)
		return
	}
	p.line("`walle install` schedules the tick. By hand, the line for cron is:\n  %s\n", view.CronLine(s))
}

func writeJobTable(p *page, v view.Status) {
	if len(v.Jobs) == 0 {
		p.line("There are no jobs. `walle init` writes some examples.\n")
		return
	}
	var t table
	t.row("JOB", "STATE", "FOR", "RECENT", "LIFETIME", "NEXT")
	for _, j := range v.Jobs {
		lifetime := "–"
		if runs := j.Lifetime.OK + j.Lifetime.Failed; runs > 0 {
			lifetime = fmt.Sprintf("%d/%d ok", j.Lifetime.OK, runs)
		}
		t.row(j.Name, word(p, j.State), age(v, j), marks(p, j.History), lifetime, j.Next, words.Line(j.Note, 100))
	}
	t.write(p)
	p.line("")
}

func age(v view.Status, j view.Job) string {
	if j.Since.IsZero() {
		return "–"
	}
	return words.About(v.At.Sub(j.Since.Time))
}

func marks(p *page, history []run.Status) string {
	if len(history) == 0 {
		return "–"
	}
	var text strings.Builder
	for _, status := range history {
		switch status {
		case run.Succeeded:
			text.WriteString(p.in(good, "✓"))
		case run.Failed, run.NeedsYou:
			text.WriteString(p.in(bad, "✗"))
		default:
			text.WriteString(p.in(faint, "·"))
		}
	}
	return text.String()
}

func writeJob(p *page, v view.Status, j view.Job) {
	p.line("%s: %s for %s", j.Name, word(p, j.State), age(v, j))
	p.field("why", j.Why)
	p.field("error", view.Or(j.LastError))
	p.field("next", j.Then)
	p.field("do", view.Or(j.Fix))
	if len(j.History) > 0 {
		p.field("recent", fmt.Sprintf("%s  %d ok, %d failed; the last was %s", marks(p, j.History), j.Recent.OK, j.Recent.Failed, view.Or(j.LastRun)))
		lifetime := fmt.Sprintf("%d ok, %d failed", j.Lifetime.OK, j.Lifetime.Failed)
		if !j.LastSuccessAt.IsZero() {
			lifetime += "; the last success was " + words.Relative(j.LastSuccessAt.Time, v.At.Time)
		}
		p.field("lifetime", lifetime)
	}
	if j.PendingEvents > 0 {
		p.field("waiting", words.Count(j.PendingEvents, "event"))
	}
	p.field("schedule", view.Or(j.Schedule))
	if j.OneOff && j.State != job.Invalid {
		p.field("recipe", "none: it is a one-off, given in "+filepath.Dir(j.File))
	} else {
		p.field("recipe", short(j.File))
	}
	p.line("")
}

func writeSurroundings(p *page, v view.Status) {
	var t table
	unowned := slices.DeleteFunc(slices.Clone(v.Problems), func(problem spec.Problem) bool {
		return slices.ContainsFunc(v.Jobs, func(j view.Job) bool { return strings.Contains(view.Or(j.LastError), problem.Error()) })
	})
	if len(unowned) > 0 {
		t.row("problems", p.in(bad, words.Line(describe(unowned[:1]), 200))+" (see walle validate)")
	}
	if len(v.Removed) > 0 {
		t.row("removed", words.Line(strings.Join(v.Removed, ", "), 200)+": the recipe is gone, and the history is kept")
	}
	if len(v.Elsewhere) > 0 {
		t.row("elsewhere", words.Line(strings.Join(v.Elsewhere, ", "), 200)+": only other hosts have the recipe (see walle fleet)")
	}
	if v.Inbox > 0 {
		t.row("inbox", p.in(mixed, words.Count(v.Inbox, "item")+" waiting for you")+" (see walle inbox)")
	}
	for _, problem := range v.Alerts.Unusable {
		t.row("alerts", p.in(bad, words.Line(problem, 300)))
	}
	if a := v.Alerts; a.Pending+a.Dead > 0 {
		backlog := fmt.Sprintf("%d pending, %d dead", a.Pending, a.Dead)
		if a.LastError != nil {
			backlog += "; " + words.Line(*a.LastError, 200)
		}
		t.row("alerts", p.in(mixed, backlog))
	}
	for _, kept := range view.Or(v.Fleet).Unpublished {
		t.row("unpublished", p.in(mixed, "run "+kept.Run+": "+kept.Summary)+" (kept here for the next tick to publish)")
	}
	if !v.LastTickAt.IsZero() {
		t.row("last tick", words.Relative(v.LastTickAt.Time, v.At.Time))
	}
	t.row("recipes", v.Recipes)
	if t.row("state", v.State); v.Fleet != nil {
		t.row("fleet", "this host is "+v.Fleet.Host+"; the jobs' state is in etcd, under "+v.Fleet.Prefix+" (see walle fleet)")
	}
	t.write(p)
}
