package warden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/notify"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/cmd/internal/model/job"
	"github.com/walle/walle/cmd/internal/model/words"
)

const (
	maxQuote = 500 // characters
	// deliverFor is how long an agent may be kept waiting on a channel. The next tick tries again.
	deliverFor = 5 * time.Second
)

// Quote gives an escalated call and the reason as a person reads them, masked and on one line.
func (w *Warden) Quote(q Question, d gate.Decision) string {
	hide := w.masker(q.Call.Input)
	fit := func(text string) string { return words.Visible(words.Line(hide(text), maxQuote)) }
	grounds := strings.TrimSuffix(string(d.Stage)+": "+fit(d.Rule), ": ")
	tool, input := fit(q.Call.Tool), "`"+fit(q.Call.Input)+"`"
	reason := strings.NewReplacer(tool+" of "+input, "it", input, "it").Replace(fit(d.Reason)) // once is enough
	if rest, ok := strings.CutPrefix(reason, "it "); ok {
		reason = "It " + rest
	}
	return fmt.Sprintf("%s %s (%s). %s", tool, input, grounds, reason)
}

// Alert puts an escalation from outside a job in the inbox, and tells a person at
// once. While that item is open, the same call of the same session is not told again.
func (w *Warden) Alert(ctx context.Context, q Question, d gate.Decision) error {
	id := itemID(q)
	if _, err := w.ledger.Item(id); err == nil {
		return nil
	}
	return w.post(ctx, event.Event{Alert: true, Opens: id, Notice: w.notice(q, d, "walle inbox review "+id)})
}

// Tell is Alert for a prompt whose answer walle will never learn, so that it leaves
// nothing in the inbox. With no channel there is nobody to tell.
func (w *Warden) Tell(ctx context.Context, q Question, d gate.Decision) error {
	if len(w.settings.Channels) == 0 {
		return nil
	}
	return w.post(ctx, event.Event{Alert: true, Notice: w.notice(q, d, "walle gate log")})
}

// Settle takes Alert's item out of the inbox, once a person has answered the prompt.
func (w *Warden) Settle(q Question) error {
	id := itemID(q)
	if _, err := w.ledger.Item(id); err != nil {
		return nil //nolint:nilerr // there is nothing to close
	}
	return w.ledger.StepSystem(func(s *ledger.System, now time.Time) { s.Dismiss(event.Owner{}, id, now) })
}

func itemID(q Question) string {
	return event.Self + ".gate-" + job.Digest(fmt.Sprintf("%q", []string{q.Provider, q.Session, q.Call.Tool, q.Call.Input}))[:8]
}

func (w *Warden) notice(q Question, d gate.Decision, next string) event.Notice {
	who := cmp.Or(q.Provider, "an agent")
	if q.Call.Dir != "" {
		who += " in " + words.Visible(words.Line(w.Mask(q.Call.Dir), maxQuote))
	}
	return event.Notice{Type: event.NeedsYou, Message: who + " needs your approval for " + w.Quote(q, d), Next: next}
}

func (w *Warden) post(ctx context.Context, e event.Event) error {
	if err := w.ledger.StepSystem(func(s *ledger.System, now time.Time) { s.Post(event.Owner{}, e, now) }); err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(ctx, deliverFor)
	defer stop()
	warnings, err := notify.New(w.ledger, w.settings).Pump(ctx)
	for _, warning := range warnings {
		w.warn(errors.New(warning))
	}
	return err
}
