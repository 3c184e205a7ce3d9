package provider

import (
	"strings"
	"time"

	"github.com/walle/walle/cmd/internal/agent/provider/stream"
	"github.com/walle/walle/cmd/internal/model/run"
)

// maxAnswer bounds what is kept of an agent's words.
const maxAnswer = 1 << 20

// A tally is what a CLI's events add up to.
type tally struct {
	request  Request
	session  string
	text     strings.Builder
	answered bool // nothing was done after the text
	toolsRun int
	meter    meter
	metered  bool       // every finished response has been seen, even if there was none
	total    *run.Usage // the CLI's own account
	limited  time.Time  // when a plan's allowance comes back, if it ran out
	retrying string     // why, if that is the last that was heard
	end      *stream.Event
}

func (t *tally) add(e stream.Event) {
	t.retrying = ""
	switch e.Kind {
	case stream.Retrying:
		t.retrying = e.Text
	case stream.Started:
		t.session = e.Session
	case stream.Said:
		t.say(e.Text, false)
	case stream.Saying:
		t.say(e.Text, t.answered)
	case stream.Called:
		t.answered, t.end = false, nil // Claude Code can go on after a result, when a background task ends
	case stream.Returned:
		if !e.Failed {
			t.toolsRun++
		}
	case stream.Metered:
		t.meter.record(e.Response, e.Tokens)
		t.metered = true
	case stream.Limited:
		t.limited = e.Until
	case stream.Ended:
		t.end = &e
		if !e.Failed && e.Text != "" {
			t.say(e.Text, false)
		}
		if e.Total != nil && e.Class != run.WorkerDied {
			t.settle(*e.Total)
		}
	}
}

func (t *tally) say(text string, more bool) {
	if !more {
		t.text.Reset()
	}
	t.text.WriteString(text[:min(len(text), maxAnswer-t.text.Len())])
	t.answered = true
}

func (t *tally) settle(total stream.Total) {
	u := usageOf(total.Tokens, t.request.Route)
	if total.CostUSD != nil && (u.CostUSD == nil || !total.Guessed) {
		u.CostUSD = total.CostUSD
	}
	resumed := t.request.Resume != "" && t.request.Resume == t.session
	switch {
	case total.Cumulative && resumed && len(t.meter.responses) > 0 && total.CostUSD == nil:
		return // the responses are exact, where Resumed may have missed a killed launch's last
	case total.Cumulative && resumed:
		u = since(u, t.request.Resumed)
	case !total.Cumulative && t.total != nil:
		u = u.Plus(*t.total)
	}
	t.total = &u
}

func (t *tally) usage() (u run.Usage) {
	if t.metered {
		u = usageOf(t.meter.sum, t.request.Route)
	}
	if t.total != nil && (!t.metered || *t.total.Tokens >= *u.Tokens) {
		u = *t.total
	}
	if t.metered {
		u.Turns = new(len(t.meter.responses))
	}
	return u
}

func (t *tally) progress() Progress {
	return Progress{Session: t.session, Usage: t.usage(), ToolsRun: t.toolsRun, Text: strings.TrimSpace(t.text.String())}
}

// final is progress once nothing more will come.
func (t *tally) final() Progress {
	p := t.progress()
	if t.end == nil || t.end.Class == run.WorkerDied {
		if len(t.meter.responses) == 0 && t.total == nil {
			p.Usage = run.Usage{} // a request may have been under way
		}
		p.Usage.Incomplete = true
	}
	p.Usage.Incomplete = p.Usage.Incomplete || p.Usage.Tokens == nil
	return p
}
