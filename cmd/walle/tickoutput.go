package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/notify"
	"github.com/walle/walle/cmd/internal/engine/tick"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/outbox"
	"github.com/walle/walle/cmd/internal/model/run"
	"github.com/walle/walle/cmd/internal/model/words"
	"github.com/walle/walle/cmd/internal/ops/site"
	"github.com/walle/walle/cmd/internal/ops/view"
)

// tickOutput prints what ticks do, as it happens. A loop's ticks share one.
type tickOutput struct {
	*call
	ledger *ledger.Ledger

	mu      sync.Mutex
	page    *page
	printed bool
}

func (t *tickOutput) listen(o tick.Options) tick.Options {
	o.Warn = func(message string) { note("%s", message) }
	if !t.Bool("json") {
		o.Alerts = t.alerts
		if !t.Bool("quiet") {
			o.Decided = t.decided
		}
	}
	return o
}

func (t *tickOutput) decided(e tick.Entry) {
	if !e.Ran && !t.Bool("dry-run") && (e.Reason == job.NotDue || e.Reason == job.IsDisabled || e.Reason == job.IsDeprecated || t.Bool("loop") && e.Detail == "") {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	name, what, detail := e.Name, "skipped: "+word(t.page, e.Reason), e.Detail
	if e.Run != nil {
		name, what, detail = e.Run.ID(), outcome(t.page, *e.Run), cmp.Or(e.Run.Error, detail)
	} else if e.Ran {
		what = "would run: " + word(t.page, e.Reason)
	}
	if detail != "" {
		what += ": " + words.Line(detail, 200)
	}
	if t.Bool("loop") {
		fmt.Fprint(t.page, words.Time(t.ledger.Clock.Now()), " ")
	}
	t.page.line("%-20s %s", name, what)
	t.printed = t.page.Flush() == nil
}

// outcome says in a few words how a run ended.
func outcome(p *page, r run.Run) string {
	text := word(p, r.Status)
	if took, known := r.Duration(); known {
		text += " in " + words.Duration(took)
	}
	var notes []string
	if r.Reason != run.Due && r.Reason != run.Manual {
		notes = append(notes, string(r.Reason))
	}
	if r.Missed > 0 {
		notes = append(notes, words.Count(r.Missed, "slot")+" missed")
	}
	if proven := r.Status == run.Succeeded && len(r.Evidence()) > 0; proven && r.Unproven() > 0 {
		notes = append(notes, "partly verified")
	} else if proven {
		notes = append(notes, "verified")
	}
	if len(notes) > 0 {
		text += " (" + strings.Join(notes, ", ") + ")"
	}
	return text
}

func (t *tickOutput) alerts(notices []event.Notice) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(notices) == 0 {
		return nil
	}
	if t.printed {
		t.page.line("")
	}
	_, text := outbox.Compose(t.ledger.Host, notices)
	t.page.line("%s", text)
	t.printed = true
	return t.page.Flush()
}

// finish prints the end of a tick, and returns its exit.
func (t *tickOutput) finish(report tick.Report, err error) error {
	switch {
	case err != nil:
		return site.NoRecipes(err)
	case t.Bool("json") && (t.Bool("dry-run") || t.Bool("detach") && report.Settings.MaxParallel == 0):
		err = show(t.call, view.TickOf(report, nil), nil)
	case t.Bool("json"):
		err = notify.New(t.ledger, report.Settings).Print(func(alerts []event.Notice) error {
			return show(t.call, view.TickOf(report, alerts), nil)
		})
	case !t.Bool("quiet") && !t.Bool("loop") && !t.Bool("detach"):
		err = t.summarise(report)
	}
	if err = errors.Join(report.Trouble, err); err != nil {
		if _, hint := words.SplitHint(err); hint == "" { // one with a next step of its own says what it means, too
			err = fmt.Errorf("could not record its work: %s\n  hint: walle doctor", words.Indent(err.Error(), "  "))
		}
		return exit{exitFailed, err}
	} else if len(report.Problems) > 0 {
		return exit{code: exitUsage}
	}
	return nil
}

func (t *tickOutput) summarise(report tick.Report) error {
	switch {
	case len(report.Problems) > 0:
		note("%s:\n%s", words.Count(len(report.Problems), "problem")+" in the recipes", describe(report.Problems))
	case t.printed || report.Trouble != nil:
	case report.Jobs == 0:
		t.page.line("there are no jobs; `walle init` writes some examples")
	case report.NextJob == "":
		t.page.line("nothing is due")
	default:
		t.page.line("nothing is due; next is %s, %s", report.NextJob, words.Relative(report.NextAt, report.At))
	}
	return t.page.Flush()
}
