package shadow

import (
	"context"
	"fmt"
	"time"

	"github.com/walle/walle/cmd/internal/agent/gate"
	"github.com/walle/walle/cmd/internal/agent/rescue"
	"github.com/walle/walle/cmd/internal/agent/rescue/learned"
	"github.com/walle/walle/cmd/internal/agent/screen"
	"github.com/walle/walle/cmd/internal/agent/warden"
	"github.com/walle/walle/cmd/internal/engine/clock"
)

// beat is the least time between looks. A prompt counts once two in a row agree on it.
const beat = 100 * time.Millisecond

// A watcher takes each prompt on a terminal to the gate, once.
type watcher struct {
	terminal *terminal
	provider string
	warden   *warden.Warden
	rescue   *rescue.Rescuer
	notes    notebook

	last sight
	open *matter
}

func (w *watcher) run(ctx context.Context) {
	for clock.Sleep(ctx, beat) {
		var again bool
		if w.safely(func() { again = w.look(ctx) }); again {
			continue
		}
		select {
		case <-w.terminal.changes:
		case <-ctx.Done():
		}
	}
	w.safely(func() { // the last key may be what ended the CLI
		w.listen()
		w.close()
	})
}

// safely keeps a fault in the gate from ending the user's session.
func (w *watcher) safely(step func()) {
	defer func() {
		if cause := recover(); cause != nil {
			before := len(w.notes.list())
			if w.notes.add(fmt.Errorf("the gate failed, and left a prompt to you: %v", cause)); len(w.notes.list()) > before {
				w.terminal.display.ring()
			}
		}
	}()
	step()
}

// look reports whether to look again even if nothing happens.
func (w *watcher) look(ctx context.Context) (again bool) {
	w.listen()
	f, whole := w.terminal.frame()
	if !whole {
		return false
	}
	p, miss := w.rescue.Read(w.provider, f)
	before := w.last
	if w.last = sightOf(f, p, miss); miss != nil && !miss.Stale {
		w.last.about = w.rescue.Fingerprint(*miss, f)
	}
	if !w.last.same(before) {
		return true
	}
	if w.open != nil && !w.open.goesOn(w.last) {
		w.close()
	}
	switch {
	case w.open != nil:
		return w.act(ctx, f)
	case p != nil:
		w.judge(ctx, *p)
	case miss == nil:
		return false
	case !w.terminal.keyboard.busy():
		w.missed(ctx, *miss)
	}
	return true
}

// act carries out the open matter's decision. It comes a look after that, since the
// user may have answered while the verifier thought.
func (w *watcher) act(ctx context.Context, f screen.Frame) (again bool) {
	switch m := w.open; {
	case m.doubts > 0:
	case m.approved:
		w.approve(ctx, f)
	case m.unrung:
		w.escalate(ctx, m.decision)
	default:
		return false
	}
	return true
}

func (w *watcher) listen() {
	keys, ctrlC := w.terminal.keyboard.take()
	if !ctrlC.IsZero() {
		w.rescue.Interrupted(time.Since(ctrlC))
	}
	if w.open != nil {
		w.open.hear(keys)
	}
}

func (w *watcher) judge(ctx context.Context, p screen.Prompt) {
	m := newMatter(w.last)
	w.open = m // first, so that a fault in the gate is not met at every look
	m.prompt = &p
	m.decision, m.told = w.rescue.Judge(ctx, p, warden.FromShadow)
	m.approved = m.decision.Decision == gate.Approve
	m.unrung = !m.approved
}

func (w *watcher) approve(ctx context.Context, f screen.Frame) {
	m := w.open
	switch w.terminal.Approve(ctx, *m.prompt, w.reread) {
	case screen.Approved:
		w.forget()
		w.rescue.Approved(w.provider, f, m.decision)
	case screen.StillThere:
		m.approved = false
		d := gate.Decision{Decision: gate.Escalate, Stage: gate.StageParse, Risk: m.decision.Risk, Reason: "The call was approved, but its prompt did not go away."}
		w.warden.Record(w.question(*m.prompt), d)
		w.escalate(ctx, d)
	}
}

func (w *watcher) escalate(ctx context.Context, d gate.Decision) {
	w.open.unrung = false
	w.terminal.display.ring()
	if !w.open.told {
		w.notes.add(w.warden.Alert(ctx, w.question(*w.open.prompt), d))
	}
}

func (w *watcher) missed(ctx context.Context, miss screen.Miss) {
	w.open = newMatter(w.last)
	switch r := w.rescue.Missed(ctx, miss, w.terminal); {
	case r.Outcome == learned.Escalated:
		w.open.prompt, w.open.decision = r.Prompt, r.Decision
		w.terminal.display.ring()
	case r.Outcome.Waits():
		w.terminal.display.ring()
	case r.Outcome == learned.Approved:
		w.forget()
	case r.Outcome == learned.UserTyping:
		// One who has moved the selection is answering it; other typing will end.
		if menu, _ := screen.FindMenu(w.terminal.Frame()); menu.Selected == w.open.first.selected {
			w.forget()
		}
	}
}

// forget takes whatever is on the screen next for a new prompt.
func (w *watcher) forget() {
	w.open, w.last = nil, sight{}
	w.terminal.changed()
}

// close ends the open matter, whose prompt has gone.
func (w *watcher) close() {
	m := w.open
	if w.open = nil; m == nil || m.prompt == nil {
		return
	}
	w.notes.add(w.warden.Settle(w.question(*m.prompt)))
	if m.decision.Decision == gate.Escalate && !m.prompt.Cut && m.agreed() {
		w.rescue.ApprovedByHand(*m.prompt, m.decision)
	}
}

func (w *watcher) reread(f screen.Frame) *screen.Prompt {
	p, _ := w.rescue.Read(w.provider, f)
	return p
}

func (w *watcher) question(p screen.Prompt) warden.Question {
	return w.rescue.Question(p, warden.FromShadow)
}
