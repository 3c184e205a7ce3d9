package tick

import (
	"context"
	"sync"
	"time"

	"github.com/walle/walle/cmd/internal/engine/ledger"
	"github.com/walle/walle/cmd/internal/engine/notify"
	"github.com/walle/walle/cmd/internal/model/event"
)

// notifier returns one for the Settings in force. A tick that has lasted takes a
// later tick's word for those, or it would keep alerts from a channel added since.
func (t *tick) notifier() *notify.Notifier {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.began) > pumpSoon && t.report.Trouble == nil {
		if latest := t.Ledger.LastSettings(); latest != nil {
			t.report.Settings = *latest
		}
	}
	return notify.New(t.Ledger, t.report.Settings)
}

// finish tells people what there is to tell.
func (t *tick) finish(ctx context.Context) {
	t.pump(ctx)
	t.storeFailed(ctx)
}

func (t *tick) storeFailed(ctx context.Context) {
	if cause := t.troubles(); cause != nil {
		if err := t.notifier().StoreFailed(context.WithoutCancel(ctx), cause); err != nil {
			t.warn("the channels could not be told that the state is failing: " + err.Error())
		}
	}
}

// pump delivers the outbox and the heartbeat.
func (t *tick) pump(ctx context.Context) {
	n := t.notifier()
	t.trouble(n.Remind())
	var beating sync.WaitGroup
	defer beating.Wait()
	beating.Go(func() { t.heartbeat(ctx) })
	if t.Alerts != nil {
		t.trouble(n.Print(func(notices []event.Notice) error {
			t.mu.Lock()
			defer t.mu.Unlock()
			return t.Alerts(notices)
		}))
	}
	if ctx.Err() != nil {
		return
	}
	warnings, err := n.Pump(ctx)
	t.trouble(err)
	for _, w := range warnings {
		t.warn(w)
	}
}

// heartbeat goes out once, and only if all has been recorded so far. Its failure is
// kept for status and doctor to show.
func (t *tick) heartbeat(ctx context.Context) {
	if t.troubles() != nil {
		return
	}
	t.beat.Do(func() {
		cause := ""
		if err := t.notifier().Heartbeat(ctx); ctx.Err() != nil {
			return
		} else if err != nil {
			cause = err.Error()
		}
		t.trouble(t.Ledger.StepSystem(func(s *ledger.System, _ time.Time) {
			switch l := t.Ledger; {
			case cause != "" && s.HeartbeatError == "": // new wording is not worth a write
				if s.HeartbeatError = cause; l.Fleet != nil {
					s.HeartbeatHost = l.Here
				}
			case cause == "" && !l.AnyOther(func(h ledger.Host) bool { return h.Name == s.HeartbeatHost }):
				s.HeartbeatError, s.HeartbeatHost = "", ""
			}
		}))
	})
}
