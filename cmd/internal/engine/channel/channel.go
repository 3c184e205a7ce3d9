// Package channel makes one attempt to deliver one message, or one heartbeat.
// It must not retry, keep state, report success for a message that was not
// taken, or let a secret or a channel's URL into an error.
package channel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/walle/walle/cmd/internal/engine/environ"
	"github.com/walle/walle/cmd/internal/model/event"
	"github.com/walle/walle/spec"
)

const sendTimeout = 15 * time.Second

// A Message is what one attempt delivers. Its sender has masked it.
type Message struct {
	ID     string         `json:"id"` // the same in every attempt
	Host   string         `json:"host"`
	Title  string         `json:"title"`
	Text   string         `json:"text"`
	Alerts []event.Notice `json:"alerts"`
}

// A sender delivers to a channel whose settings have been checked.
type sender func(ctx context.Context, m Message) error

// Problem says why a channel cannot be used and how to fix it, or returns "".
// It opens no connection and runs nothing.
func Problem(c spec.Channel, env Env) string {
	if _, err := open(c, env, ""); err != nil {
		return env.conceal(c, err).Error()
	}
	return ""
}

// Send makes one attempt to deliver m, and gives up after 15 seconds. A command
// runs in dir, and one that ignores TERM has 5 seconds more before it is killed.
func Send(ctx context.Context, c spec.Channel, env Env, dir string, m Message) error {
	send, err := open(c, env, dir)
	if err != nil {
		return env.conceal(c, err)
	}
	if m.Alerts == nil {
		m.Alerts = []event.Notice{}
	}
	ctx, cancel := within(ctx, cmp.Or(env.Timeout, sendTimeout))
	defer cancel()
	return env.conceal(c, send(ctx, m))
}

func open(c spec.Channel, env Env, dir string) (sender, error) {
	switch {
	case c.Webhook != nil:
		return openWebhook(*c.Webhook, env)
	case !c.Command.IsZero():
		return openCommand(c, env, dir), nil
	case environ.Given(c.Address):
		return openURL(c.Address, env)
	}
	return nil, errors.New("the channel is empty; give it url, url_env, command or webhook")
}

func within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %s", timeout))
}
